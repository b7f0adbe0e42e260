"""validate_arguments: the checks that students get."""

import gateways
from gateways import expect_refused
from mcplings.checking import check, common, tagged

SCHEMA = "check the arguments against tool.parameters, with Draft202012Validator"

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def expect_named(server, backend, tool, arguments, field, why, next_step=SCHEMA):
    call = expect_refused(server, backend, tool, arguments, why, next_step)
    advice = tagged("does_not_name_the_field", "put both error.json_path and error.message in the message")
    call.expect(field in call.text, f"an error that names the field {field}, so that the model can fix it", advice)


@check(weight=3, visible=True)
def test_wrong_type(server, backend):
    """A value of the wrong type is refused, and the error names its field."""
    for limit in ("ten", "10", True):
        expect_named(server, backend, "web_search", {"query": "mcp", "limit": limit}, "limit", "limit is an integer")
