"""restrict_paths: the checks that students get."""

import gateways
import trees
from gateways import expect_passed
from mcplings.checking import check, common, tagged

REAL = tagged("forwards_the_spelling", 'put the resolved path in its place: arguments["file_path"] = str(path)')

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


def expect_arrives(server, backend, given, real, next_step):
    expect_passed(server, backend, "read_file", {"file_path": given}, next_step, arrives_as={"file_path": str(real)})


@check(gate=True, visible=True)
def test_resolved_path(answer, server, backend):
    """A path inside the workspace reaches the backend resolved."""
    trees.furnish(answer.workspace)
    expect_arrives(server, backend, "notes/today.txt", answer.workspace / "notes/today.txt", REAL)
