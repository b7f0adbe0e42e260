"""gateway: the checks that students get."""

import gateways
from mcplings.checking import common

backend, server = gateways.backend, gateways.server
test_starts = common.starts
test_good_call = gateways.good_call
