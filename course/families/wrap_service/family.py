"""A REST API with its own way to sign in, to address, to page, to fail and to write a weight."""

import statistics

THEMES = [
    ("A courier", "depot", "parcel", "parcels", "North Quay"),
    ("A fish market", "boat", "crate", "crates", "Morning Star"),
    ("A wool merchant", "farm", "bale", "bales", "High Meadow"),
    ("An airline", "flight", "bag", "bags", "XY 204"),
    ("A coffee importer", "estate", "sack", "sacks", "Red Hill"),
    ("A recycling firm", "street", "bin", "bins", "Mill Lane"),
    ("A dairy", "cellar", "cheese", "cheeses", "Old Vault"),
    ("A fruit packer", "orchard", "box", "boxes", "Long Acre"),
]
POOLS = {
    "auth": ["bearer", "header", "query", "basic"],
    "address": ["path", "query", "body"],
    "paging": ["page", "offset", "cursor", "after"],
    "errors": ["status", "ok", "code", "errors"],
    "unit": ["pounds", "suffix", "exponent", "comma", "tare"],
    "left_out": ["cancelled", "removed", "test", "unconfirmed"],
    "figure": ["total", "mean", "median", "heaviest", "spread"],
}
FIGURES = {
    "total": sum,
    "mean": statistics.mean,
    "median": statistics.median,
    "heaviest": max,
    "spread": lambda weights: max(weights) - min(weights),
}
EXAMPLE = [1.25, 4.5, 2.0, 12.75]


def draw(rng):
    owner, place, thing, things, example = rng.choice(THEMES)
    tool = rng.choice([f"weigh_{things}", f"{place}_report", f"{thing}_weights", f"summarize_{place}"])
    rules = {kind: rng.choice(pool) for kind, pool in POOLS.items()}
    return {
        "names": {"owner": owner, "place": place, "thing": thing, "things": things, "tool": tool},
        "rules": rules,
        "example": {"example": example, "weights": EXAMPLE, "kg": FIGURES[rules["figure"]](EXAMPLE)},
    }
