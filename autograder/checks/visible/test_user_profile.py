"""user_profile: the checks that students get."""

import json
from random import Random

import pytest
from mcplings.checking import check, common, show, tagged

ASHA = {"id": 7, "name": "Asha", "home_city": "Mumbai"}
ORDINARY_IDS = (1001, 1000)


@pytest.fixture(scope="module", autouse=True)
def users(answer, pytestconfig):
    """Written before the server starts."""
    rng = Random(pytestconfig.option.seed)
    ids = [-rng.randint(2, 99), 0, *rng.sample(range(1002, 5000), 2), 1, 4, 2, 10**12 + 1, 2**53 - 1, -1]
    users = [
        {"id": id, "name": f"Zoë  van {rng.randbytes(4).hex()}", "home_city": rng.randbytes(4).hex()} for id in ids
    ]
    users.append({"id": 6, "name": " o'Neil ", "home_city": ""})
    users.append({"id": 5000, "name": "System", "home_city": "None"})
    users += [{"id": id, "name": f"Ana {rng.randbytes(4).hex()}", "home_city": "Lima"} for id in ORDINARY_IDS]
    crowd = [{"id": 10**10 + number, "name": "Kim", "home_city": "Seoul"} for number in range(1200)]
    (answer.workspace / "users.json").write_text(json.dumps([*users, *crowd, ASHA]), encoding="utf-8")
    return users


test_starts = common.starts
test_has_tool = common.has_tool("get_user_profile", "user_id")


def expect_profile(server, user, next_step):
    call = server.call("get_user_profile", user_id=user["id"])
    profile = call.expect_object(*user, next_step=next_step)
    call.expect(user.items() <= profile.items(), show(user), next_step)


@check(gate=True, weight=0, visible=True)
def test_user_seven(server):
    """User 7 is found."""
    advice = tagged(
        "raises_inside_the_loop",
        'return the dict whose "id" is user_id, wherever it is in the list; raise only after the loop has ended',
    )
    expect_profile(server, ASHA, advice)
