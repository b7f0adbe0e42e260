"""An earlier success must not be given in place of a later failure. A cache may still answer without asking."""

from mcplings.checking import faults, tagged

OLD_RESULT = tagged("falls_back_on_an_old_result", "raise ToolError here too: an earlier result would hide the failure")
TIME_OUT = "pass timeout=TIMEOUT, and no more, and raise ToolError when it runs out, even if you kept an old result"
OUTAGES = (faults.Fault(503), faults.DROPS[0])


def expect_no_fallback(server, service, tool, arguments, outages=OUTAGES):
    """Repeat a call that has just worked, while the service fails."""
    for fault in outages:
        before = len(service.requests)
        with fault.at(service):
            call = server.call(tool, **arguments)
        if len(service.requests) > before:
            call.given(f"the same call had worked, and then the service {fault}").expect_error(OLD_RESULT)


def after_a_success(server, service, tool, new_arguments, stalled):
    """Make a call, and give what `stalled(server, service, tool, **arguments)` then gets for the same one.

    The first need not work, since a busy machine can miss a short timeout. The service's log leaves it out."""
    arguments = new_arguments()
    first = server.call(tool, **arguments)
    service.requests.clear()
    call = stalled(server, service, tool, **arguments)
    if not service.requests and not call.is_error:  # It came from a cache.
        return stalled(server, service, tool, **new_arguments())
    return call if first.is_error else call.given("the same call had worked before")
