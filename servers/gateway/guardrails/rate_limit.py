"""One caller in a loop must not keep the backends from the others."""

import time

from gateway.call import Caller, Refusal


class RateLimit:
    """A token bucket for each caller: a minute's requests may come at once, and it refills evenly."""

    def __init__(self) -> None:
        self.buckets: dict[str, tuple[float, float]] = {}  # What is left, and when. The longest unused comes first.

    def take(self, caller: Caller) -> None:
        if (limit := caller.requests_per_minute) is None:
            return
        now = time.monotonic()
        while self.buckets and now - self.buckets[oldest := next(iter(self.buckets))][1] > 60:
            del self.buckets[oldest]  # It is full again.
        left, then = self.buckets.pop(caller.id, (limit, now))
        left = min(limit, left + (now - then) * limit / 60)
        self.buckets[caller.id] = (left - 1 if left >= 1 else left, now)
        if left < 1:
            wait = int((1 - left) * 60 / limit) + 1
            message = f"You may make {limit:,} requests a minute. Nothing was run; try again in {wait} s."
            raise Refusal("rate_limit", message)
