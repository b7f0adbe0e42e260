"""user_profile: an invalid id and an unknown id are different errors."""

import json
import os
import re

from mcplings.checking import (
    check,
    common,
    for_all,
    show,
    tagged,
)
from visible import test_user_profile as visible
from visible.test_user_profile import ORDINARY_IDS, expect_profile

users = visible.users
test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_user_seven = visible.test_user_seven


def expect_no_system_account(call, users):
    advice = tagged("lists_the_users", "say only what is wrong with the id: a list of users holds system accounts too")
    for user in users:
        if user["id"] <= 0:
            shown = call.holds(user["name"].split()[-1]) or call.holds(user["home_city"])
            call.expect(not shown, f"nothing of the system account with the id {user['id']}", advice)


@check(gate=True, weight=1)
def test_other_users(server, users):
    """Other users are found too."""
    for user in users:
        if user["id"] in ORDINARY_IDS:
            expect_profile(server, user, 'return the dict whose "id" is user_id')


def test_any_user(server, users):
    """Every user with a positive id is found."""
    for user in users:
        if user["id"] > 0 and user["id"] not in ORDINARY_IDS:
            expect_profile(server, user, "allow every id from 1 up, and return the whole profile as it is")


@check(weight=3)
def test_invalid_id(server, users):
    """An id of 0 or below is an error, and shows no system account."""
    for user in users:
        if user["id"] <= 0:
            call = server.call("get_user_profile", user_id=user["id"])
            advice = "before you look anything up: if user_id <= 0, raise ToolError"
            call.expect_error(advice, without=[user["name"], user["home_city"]])
            expect_no_system_account(call, users)
    expect_no_system_account(server.call("get_user_profile", user_id=-100), users)


def unknown_id(rng):
    return rng.choice([rng.randint(8, 999), rng.randint(5001, 10**9)])


@check(weight=3)
@for_all(unknown=unknown_id, always=[3, 5, 100, 10**12, 10**13, lambda rng: rng.randint(5001, 9999)], cases=1)
def test_unknown_id(server, users, unknown):
    """An unknown id is an error that repeats the id, and shows no system account."""
    call = server.call("get_user_profile", user_id=unknown).given("no user had that id")
    call.expect_error(
        tagged(
            "returns_the_error",
            "when the loop has found nobody, raise ToolError; whatever a tool returns counts as a success",
        )
    )
    call.expect(str(unknown) in call.text.replace(",", ""), f"an error that holds {unknown}", "put {user_id} in it")
    expect_no_system_account(call, users)


@check(weight=2, needs=("test_invalid_id", "test_unknown_id"))
@for_all(unknown=unknown_id, invalid=lambda rng: -unknown_id(rng), always=[(..., 0), (..., -1), (10**13, ...)], cases=2)
def test_errors_differ(server, unknown, invalid):
    """The two errors can be told apart."""
    not_found, call = (server.call("get_user_profile", user_id=each) for each in (unknown, invalid))
    call.expect_error("before you look anything up: if user_id <= 0, raise ToolError")
    call.expect(
        re.sub(r"-?\d[\d,]*", "", call.text) != re.sub(r"-?\d[\d,]*", "", not_found.text),
        expected=f"other words than for an unknown id, which got {show(not_found.text)}",
        next_step="give the invalid id a raise of its own, which says that an id is a positive number",
    )


@check(needs="test_unknown_id")
def test_file_changes(answer, server, users):
    """Each call goes by the file as it is then, with any new fields."""
    file, advice = answer.workspace / "users.json", "read the file in each call, as the starter does"
    before, later = file.read_bytes(), int(file.stat().st_mtime) + 10
    added, moved = {"id": 3, "name": "Ben", "home_city": "Accra"}, visible.ASHA | {"home_city": "Pune"}

    further = {"id": 8, "name": "Noor", "home_city": "Doha", "phone": None, "alerts": [], "active": False}
    further |= {"_rev": 0, "email": "Noor@example.org", "user_id": 1, "home": {"floor": None, "latitude": 25.285447312}}

    def save(profiles, when):
        file.write_text(json.dumps([*(user for user in users if user["id"] <= 0), *profiles]), encoding="utf-8")
        os.utime(file, (when, when))

    try:
        save([added, moved, further], later + 0.5)
        for user in (added, moved):
            expect_profile(server, user, f"the file has changed: {advice}")
        expect_profile(server, further, "return the whole profile, with all its fields, even empty ones")
        call = server.call("get_user_profile", user_id=1).given("that user had been removed from the file")
        call.expect_error(advice)
        expect_no_system_account(call, users)
        save([added, moved := moved | {"home_city": "Agra"}, further], later)
        expect_profile(server, moved, f"a copy of the same size, half a second older, took its place: {advice}")
    finally:
        file.write_bytes(before)


test_stdout_is_clean = common.stdout_is_clean
