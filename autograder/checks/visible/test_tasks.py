"""tasks: the checks that students get."""

import threading
from dataclasses import replace

import pytest
from mcplings.checking import META, Call, Clock, Reply, StandIn, as_object, check, coined, common, show

DECLARED = {f"{META}clientCapabilities": {"extensions": {f"{META}tasks": {}}}}
START = (
    "if context.client_extension_settings(TASKS) is not None, run the work with asyncio.create_task, "
    'and return task | {"resultType": "task"}'
)
FINISH = 'when call_next() has returned, set the task\'s status to "completed" and its result to on_the_wire(result)'
MAX_POLLS = 200


class Accounts(StandIn):
    """It holds the sales of each month until the month's event is set."""

    name, url_variable = "accounts", "ACCOUNTS_URL"

    def __init__(self):
        self.held, self.figures = {}, {}
        super().__init__()

    def month(self, rng, held=True, known=True):
        month = f"{2000 + len(self.held)}-{rng.randint(1, 12):02}"
        self.held[month] = threading.Event()
        if not held:
            self.held[month].set()
        if known:
            self.figures[month] = coined(rng)
        return month

    def asked(self, month):
        return [request for request in self.requests if request.query.get("month") == month]

    def respond(self, request):
        month = request.query.get("month")
        if month in self.held:
            self.held[month].wait(600)
        return Reply.text(self.figures[month]) if month in self.figures else self.error(404)

    def let_go(self):
        for event in self.held.values():
            event.set()


@pytest.fixture(scope="module")
def service():
    with Accounts() as running:
        yield running


@pytest.fixture
def accounts(service):
    yield service
    service.let_go()


@pytest.fixture(scope="module")
def clock(answer):
    return Clock(answer)


@pytest.fixture
def server(answer, service, clock):
    return answer.shared(env=service.env | clock.env)


def start(server, accounts, month):
    """Gives the task's id, once its work has reached the service."""
    pending = server.begin("build_report", {"month": month}, DECLARED)
    pending = replace(pending, sent=f"{pending.sent}, with the Tasks extension declared")
    if not server.wait_until(lambda: pending.done, idle_seconds=1):
        raise Call(pending.sent, {}).failure("a task, at once", START, "no reply while the service was busy")
    call = pending.result()
    fields = call.result
    is_task = fields.get("resultType") == "task" and isinstance(fields.get("taskId"), str)
    call.expect(is_task and fields.get("status") == "working", "a task that is working", START, show(call.reply))
    began = server.wait_until(lambda: accounts.asked(month))
    call.expect(began, "work that begins by itself", START, "a task, but no request to the service")
    return fields["taskId"]


def ask(server, method, task_id):
    return Call(method, server.request(method, {"taskId": task_id, "_meta": DECLARED}))


def expect_status(call, status, next_step):
    wanted = f'the status "{status}", with {"a" if status == "completed" else "no"} result'
    has_result = bool(call.result.get("result"))
    holds = call.result.get("status") == status and has_result == (status == "completed")
    call.expect(holds, wanted, next_step, show(call.reply))
    call.expect(call.result.get("resultType") == "complete", 'resultType "complete"', "store no resultType in the task")
    dated = all(isinstance(call.result.get(key), str) for key in ("createdAt", "lastUpdatedAt"))
    call.expect(dated, "createdAt and lastUpdatedAt as text", "keep what new_task made, or use now()", show(call.reply))
    return Call(call.sent, {"result": as_object(call.result.get("result"))})


def outcome(server, task_id):
    """Poll until the task has ended, or the server has sat idle for about two seconds."""
    for _ in range(MAX_POLLS):
        call = ask(server, "tasks/get", task_id)
        if call.result.get("status") != "working":
            break
        server.wait_until(lambda: False, idle_seconds=0.01)
    return call


def expect_report(server, accounts, month, task_id, next_step=FINISH):
    call = outcome(server, task_id).given(f"the service had answered for {month}")
    result, figure = expect_status(call, "completed", next_step), accounts.figures[month]
    wanted = f"sales: {figure}\nrefunds: {figure}"
    holds = not result.is_error and result.text == wanted
    result.expect(holds, f"the tool's result: {wanted}", next_step, show(result.result))
    return result


test_starts = common.starts


@check(gate=True, weight=2, visible=True)
def test_task(server, accounts, rng):
    """A call becomes a task at once, which is working and then completed."""
    task_id = start(server, accounts, month := accounts.month(rng))
    expect_status(ask(server, "tasks/get", task_id).given("the service was still busy"), "working", START)
    accounts.let_go()
    expect_report(server, accounts, month, task_id)
