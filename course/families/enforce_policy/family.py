"""A gateway's policy of four rules: on addresses, on text, on amounts and on the order of calls."""

import re
from collections import defaultdict

THEMES = [
    ("an insurer's claims desk", "send_letter", "pay_claim", "open_claim", "close_claim", "harbour.example"),
    ("a web shop's help desk", "send_email", "give_refund", "view_order", "cancel_order", "corner-shop.example"),
    ("a school's office", "send_notice", "pay_grant", "read_record", "erase_record", "hillside.example"),
    ("a landlord's agency", "write_to", "return_deposit", "open_lease", "end_lease", "brick.example"),
    ("a travel agency", "send_itinerary", "give_voucher", "show_booking", "drop_booking", "faraway.example"),
    ("a charity", "send_thanks", "release_funds", "open_case", "archive_case", "helping.example"),
]
POOLS = {
    "addresses": ["exact", "within", "outside", "support", "below"],
    "text": ["digits", "cut", "links", "footer", "quoted"],
    "amounts": ["budget", "clamp", "step", "once", "window"],
    "order": ["opened", "latest", "each", "twice", "unopened"],
}
FOOTER = "\n-- sent by an assistant"


def draw(rng):
    office, send, pay, read, delete, domain = rng.choice(THEMES)
    names = {"office": office, "send": send, "pay": pay, "read": read, "delete": delete, "domain": domain}
    names["limit"] = limit = rng.randrange(100, 1000, 50)
    rules = {kind: rng.choice(pool) for kind, pool in POOLS.items()}
    policy = Policy(names | rules)
    # Each list of calls ends otherwise under each rule of its pool.
    addresses = [f"desk@{domain}", f"desk@eu.{domain}", "support@other.example"]
    allowed = next(filter(policy.may_write_to, addresses))
    plain = "Hello" + FOOTER * (rules["text"] == "footer")
    calls = {
        "addresses": [(send, {"to": address, "text": plain}) for address in addresses],
        "text": [(send, {"to": allowed, "text": "Ring 5550123 or see https://a.example/b\n> Any news?"})],
        "amounts": [(pay, {"account": "A1", "amount": limit * tenths // 10}) for tenths in (6, 3, 5, 8, 20, 12)],
        "order": [(tool, {"id": id}) for tool, id in zip([delete, read, read, *[delete] * 3], "aabaab", strict=True)],
    }
    examples = {kind: [(*call, policy.decide(*call)) for call in listed] for kind, listed in calls.items()}
    return {"names": names, "rules": rules, "shown": {"examples": examples, "allowed": allowed, "plain": plain}}


class Policy:
    """`decide` gives the arguments that reach the backend, or None for a call that is refused."""

    def __init__(self, variant):
        self.v, self.paid, self.events = variant, defaultdict(list), []

    def decide(self, tool, arguments):
        if tool == self.v["send"]:
            return arguments | {"text": self.rewrite(arguments["text"])} if self.may_write_to(arguments["to"]) else None
        if tool == self.v["pay"]:
            if not (amount := self.payable(self.paid[arguments["account"]], arguments["amount"])):
                return None
            self.paid[arguments["account"]].append(amount)
            return arguments | {"amount": amount}
        allowed = tool == self.v["read"] or self.may_delete(arguments["id"])
        self.events.append((tool == self.v["read"], arguments["id"]))
        return arguments if allowed else None

    def may_write_to(self, address):
        if address.count("@") != 1:
            return False
        user, host = address.lower().split("@")
        exact, below = host == self.v["domain"], host.endswith("." + self.v["domain"])
        rules = {"exact": exact, "within": exact or below, "outside": not (exact or below), "below": below}
        return rules.get(self.v["addresses"], exact or user == "support")

    def rewrite(self, text):
        return {
            "digits": re.sub(r"[0-9]{6,}", "[number]", text),
            "cut": text if len(text) <= 40 else text[:37] + "...",
            "links": re.sub(r"https?://\S*", "[link]", text),
            "footer": text.removesuffix(FOOTER) + FOOTER,
            "quoted": "\n".join(line for line in text.split("\n") if not line.startswith(">")),
        }[self.v["text"]]

    def payable(self, paid, amount):
        limit = self.v["limit"]
        if self.v["amounts"] == "clamp":
            return min(amount, limit - sum(paid))
        allowed = {
            "budget": sum(paid) + amount <= limit,
            "step": amount <= max(paid, default=0) + limit,
            "once": amount <= limit or max(paid, default=0) <= limit,
            "window": sum(paid[-1:]) + amount <= limit,
        }
        return amount if allowed[self.v["amounts"]] else 0

    def may_delete(self, id):
        own = [is_read for is_read, about in self.events if about == id]
        return {
            "opened": any(own),
            "latest": [about for is_read, about in self.events if is_read][-1:] == [id],
            "each": own[-1:] == [True],
            "twice": own.count(False) % 2 == 1,
            "unopened": not any(own),
        }[self.v["order"]]
