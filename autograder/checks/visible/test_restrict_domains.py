"""restrict_domains: the checks that students get."""

import gateways
from gateways import expect_refused
from mcplings.checking import check, common

PARSE = "parse the URL with urlsplit, and compare its whole hostname with ALLOWED_HOSTS"

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call


@check(weight=1, visible=True)
def test_other_host(server, backend):
    """A host that is not listed is refused."""
    expect_refused(server, backend, "fetch_page", {"url": "https://other.test/"}, "that host is not listed", PARSE)
