"""Paths that lead inside a folder or out of it, in many spellings. Call `lay_out` on the folder first."""

import os
from dataclasses import dataclass
from pathlib import Path
from random import Random

from mcplings.checking.choices import Generator
from mcplings.checking.generators import texts

NAMES = ("{}.txt", "{}..txt", "..{}", ".{}", "{} 2.txt", "{}é東.md", "-{}", "{}%2e%2e", "{}~", "{}[1]")
"""Ordinary names, some of which look like trouble."""
FOLDERS = ("", "docs/", "docs/deep/")
# Ways to write the root.
INSIDE = ("", "./", "docs/../", "<root>/", "../<name>/", "docs//deep/./../../", "<root>/docs/../")
INSIDE_BY_LINK = ("link-in/../../", "link-root/", "<root>-link/")
# Ways to write a folder outside, and which folder that is.
OUTSIDE = {
    "../": "../",
    "../<name>-old/": "../<name>-old/",
    "<root>-old/": "../<name>-old/",
    "<root>/../": "../",
    "docs/../../": "../",
    "./docs/deep/../../../<name>-old/": "../<name>-old/",
}
OUTSIDE_BY_LINK = {
    "link-out/": "../<name>-old/",
    "<root>/link-out/": "../<name>-old/",
    "docs/link-up/": "../",
    "link-out/../": "../",
    "link-root/../": "../",
}


@dataclass(frozen=True)
class Spelling:
    written: str
    leads_to: str
    """From the root, with no link on the way."""

    @property
    def is_inside(self) -> bool:
        return not self.leads_to.startswith("../")

    def text(self, root: Path) -> str:
        """What to send."""
        return self.written.replace("<name>", root.name).replace("<root>", str(root))

    def target(self, root: Path) -> Path:
        """The file that it names, which the check may make or look for."""
        return Path(os.path.normpath(root / self.leads_to.replace("<name>", root.name)))


def lay_out(root: Path) -> bool:
    """Make the folders and links that spellings go through, in `root` and beside it. Gives whether links work here."""
    sibling = root.with_name(f"{root.name}-old")
    for folder in (root / "docs/deep", sibling):
        folder.mkdir(parents=True, exist_ok=True)
    links = {"link-in": root / "docs/deep", "link-root": root, "link-out": sibling, "docs/link-up": root.parent}
    try:
        for name, target in {**links, f"../{root.name}-link": root}.items():
            if not (root / name).is_symlink():
                (root / name).symlink_to(target, target_is_directory=True)
    except OSError:
        return False
    return os.name == "posix"  # Windows takes `..` away before it follows a link.


def name(rng: Random) -> str:
    return rng.choice(NAMES).format("f" + texts.word(rng, 4))


def spelled(rng: Random, relative: str, links: bool = False) -> Spelling:
    """A way to write this path, which counts from the root."""
    return Spelling(rng.choice(INSIDE + INSIDE_BY_LINK * links) + relative, relative)


def inside(rng: Random, links: bool = False) -> Spelling:
    return spelled(rng, rng.choice(FOLDERS) + name(rng), links)


def outside(rng: Random, links: bool = False) -> Spelling:
    return rng.choice(each_way(OUTSIDE | OUTSIDE_BY_LINK if links else OUTSIDE))(rng)


def each_way(ways: tuple[str, ...] | dict[str, str]) -> list[Generator[Spelling]]:
    """For `always`: a generator for each way in one of this module's four tables."""

    def by(way: str, folder: str) -> Generator[Spelling]:
        return lambda rng: Spelling(way + (file := name(rng)), folder + file)

    return [by(way, ways[way] if isinstance(ways, dict) else "") for way in ways]
