"""Many learners read English as a second language, so we keep to plain words and the field's own terms."""

import re

from mcplings.course.catalog import KIT

INSTEAD = {
    r"mend(s|ed|ing)?": "fix",
    r"doors?": "endpoint, transport or lock",
    r"slips?": "mistake",
    r"puppets?": "mock server",
    r"errands?": "scenario or task",
    r"eras?": "protocol version",
}
RELEASED = re.compile(r'--era\b|\bera=|two_eras|test_either_era|"mended"')
"""Names that programs use."""
MIGRATIONS = {"CHANGELOG.md", "check_files.py", "test_plain_words.py"}
"""They have to name what was renamed."""


def test_plain_words():
    paths = [*KIT.glob("*.md")]
    for folder in ("course", "docs", "autograder", "servers", "tests", "benchmarks"):
        paths += [path for path in (KIT / folder).rglob("*") if path.suffix in (".py", ".md", ".toml", ".html", ".j2")]
    any_of_them, found = re.compile(rf"(?<![a-z])({'|'.join(INSTEAD)})(?![a-z])", re.IGNORECASE), []
    for path in paths:
        if path.name in MIGRATIONS or "fixtures" in path.parts:
            continue
        for word in {match[0].lower() for match in any_of_them.finditer(RELEASED.sub("", path.read_text("utf-8")))}:
            # `era` and `eras` are released parameters, and so variables in code.
            if not word.startswith("era") or path.suffix != ".py":
                better = next(better for pattern, better in INSTEAD.items() if re.fullmatch(pattern, word))
                found.append(f"{path.relative_to(KIT)}: for {word!r}, say {better}")
    assert not found, "\n".join(found)
