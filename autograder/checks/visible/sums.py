"""What the exercises of lesson 1 expect of calculate_sum."""

import math
import re

from mcplings.checking import show

# "2 + 3 = 5" is a fair reply, and a list of guesses is not.
MOST_NUMBERS = 3


def expect_sum(server, a, b, next_step):
    call = server.call("calculate_sum", a=a, b=b)
    numbers = re.findall(r"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?", show(call.expect_success(next_step)))
    holds_sum = any(
        math.isclose(float(number), a + b, rel_tol=1e-12, abs_tol=1e-12 * max(abs(a), abs(b))) for number in numbers
    )
    call.expect(holds_sum and len(numbers) <= MOST_NUMBERS, f"{a + b:.15g}", next_step)
