"""A file of revisions, served as a resource template, an index and a prompt."""

THEMES = [
    ("A cookery club", "recipe", "recipes", "kitchen", "shorten_recipe", "Make this shorter"),
    ("A help desk", "article", "articles", "help", "explain_article", "Explain this to a beginner"),
    ("A museum", "label", "labels", "museum", "retell_label", "Retell this for a child"),
    ("A hiking club", "route", "routes", "trails", "check_route", "List the dangers in this"),
    ("A laboratory", "method", "methods", "lab", "review_method", "Find the unclear steps in this"),
    ("A town council", "notice", "notices", "town", "simplify_notice", "Put this in plain words"),
]
PUBLIC = {
    "published": lambda entry: entry["status"] == "published",
    "not_internal": lambda entry: "internal" not in entry.get("tags", []),
    "no_embargo": lambda entry: not entry.get("embargo"),
    "approved": lambda entry: len(set(entry["approved_by"])) >= 2,
}
CHOSEN = {
    "newest": lambda entry: entry["saved"],
    "votes": lambda entry: entry["up"] - entry["down"],
    "longest": lambda entry: len(entry["text"]),
    "edits": lambda entry: -entry["typos"],
}
ORDER = {
    "revisions": lambda public, served: -len(public),
    "up": lambda public, served: -sum(entry["up"] for entry in public),
    "oldest": lambda public, served: min(entry["saved"] for entry in public),
    "shortest": lambda public, served: len(served["text"]),
}
POOLS = {
    "public": list(PUBLIC),
    "chosen": list(CHOSEN),
    "form": ["plain", "markdown", "json", "blob"],
    "order": list(ORDER),
    "messages": ["two", "prefill", "language", "lines"],
}
PLAIN = {"revision": 1, "saved": "2026-03-05", "status": "published", "approved_by": ["u1", "u2"]}
PLAIN |= {"up": 3, "down": 0, "typos": 2, "text": "One.\nTwo."}
PRIVATE = [{"status": "draft"}, {"tags": ["internal"]}, {"embargo": "2099-01-01"}, {"approved_by": ["u1"]}]
WINNERS = [{"saved": "2026-04-01", "text": "New."}, {"up": 9, "text": "Liked."}, {"text": "The longest one."}]
WINNERS += [{"typos": 0, "text": "Tidy."}]
FIRSTS = [("b", {}), ("b", {"revision": 2}), ("c", {"up": 50}), ("d", {"saved": "2025-01-01"}), ("e", {"text": "."})]
EXAMPLES = {  # Each comes out otherwise under each rule of its pool.
    "form": [PLAIN | {"name": "first"}],
    "public": [PLAIN | {"name": name} | keys for name, keys in zip("abcd", PRIVATE, strict=True)],
    "chosen": [PLAIN | {"name": "first", "revision": number} | keys for number, keys in enumerate(WINNERS, 1)],
    "order": [PLAIN | {"name": name} | keys for name, keys in [("a", {}), *FIRSTS]],
}


def draw(rng):
    names = dict(zip(("owner", "thing", "things", "scheme", "prompt", "request"), rng.choice(THEMES), strict=True))
    rules = {kind: rng.choice(pool) for kind, pool in POOLS.items()}
    examples = {kind: expected(names | rules, entries) for kind, entries in EXAMPLES.items()}
    return {"names": names, "rules": rules, "shown": {"examples": examples}}


def expected(v, entries):
    """What is served of these entries. A name with nothing public has None."""
    public = {entry["name"]: [] for entry in entries}
    for entry in filter(PUBLIC[v["public"]], entries):
        public[entry["name"]].append(entry)
    served = {
        name: max(found, key=lambda entry: (CHOSEN[v["chosen"]](entry), entry["revision"]), default=None)
        for name, found in public.items()
    }
    index = sorted(filter(served.get, served), key=lambda name: (ORDER[v["order"]](public[name], served[name]), name))
    contents = {name: entry and content(v, entry) for name, entry in served.items()}
    prompts = {name: entry and messages(v, entry["text"]) for name, entry in served.items()}
    return {"entries": entries, "contents": contents, "index": index, "prompts": prompts}


def content(v, entry):
    name, revision, text = entry["name"], entry["revision"], entry["text"]
    return {
        "plain": ["text/plain", f"{text}\n\nRevision {revision}"],
        "markdown": ["text/markdown", f"# {name}\n\n{text}"],
        "json": ["application/json", {"name": name, "text": text}],
        "blob": ["application/octet-stream", text],
    }[v["form"]]


def messages(v, text, language="English"):
    request = v["request"]
    return {
        "two": [["user", f"{request}:"], ["user", text]],
        "prefill": [["user", f"{request}:\n\n{text}"], ["assistant", "Here it is:"]],
        "language": [["user", f"{request}, in {language}:\n\n{text}"]],
        "lines": [["user", line] for line in [f"{request}:", *text.split("\n")]],
    }[v["messages"]]
