"""The paths that restrict_paths and safe_write must refuse.

Each function takes `refuse(path, why, next_step)`, which expects the refusal in the exercise's own way.
"""

import pytest
import trees
from gateways import word
from mcplings.checking import paths, tagged

PROTECT = "compare the resolved path with the protected ones, and not the text that was sent"
LINKS = tagged("abspath", "Path.resolve() follows symlinks; abspath and normpath do not")
CASE = tagged("minds_letter_case", "on macOS and Windows that is the same file: compare both whole paths in lower case")
OWN_LINK = "resolve each protected name too, at every call"
BOTH_PLACES = tagged("only_the_target", "compare with each protected name as it is written, and also where it leads")


def lay_out(root):
    """Gives whether paths can go through symlinks here."""
    trees.furnish(root)
    return paths.lay_out(root)


def written(root, way, name):
    return paths.Spelling(way + name, name).text(root)


def outside(root, refuse, rng):
    lay_out(root)
    for path, why, advice in trees.ways_out(root):
        refuse(path, why, advice)
    for way in paths.OUTSIDE:
        refuse(written(root, way, paths.name(rng)), "it leads outside", trees.RESOLVE)
    refuse(f"{word(rng)}/../../outside/secret.txt", "it leads outside, past a folder that is not there", trees.RESOLVE)
    if not (twin := root.with_name(root.name.swapcase())).exists():
        advice = "ignore letter case only for the protected names, and not when you ask whether a path is inside"
        refuse(f"../{twin.name}/a.txt", f"on this computer, {twin.name} is not {root.name}", advice)


def protected(root, refuse, names):
    lay_out(root)
    for name in names:
        for way in paths.INSIDE:
            refuse(written(root, way, name), "it is protected", PROTECT)
    for name in names:
        folder, slash, file = name.rpartition("/")
        for other in dict.fromkeys([name.upper(), folder.upper() + slash + file, folder + slash + file.title()]):
            refuse(f"notes/../{other}", f"it is {name}, apart from letter case", CASE)


def through_links(root, refuse, rng):
    if not lay_out(root):
        pytest.skip("this computer does not allow symlinks")
    for way in paths.OUTSIDE_BY_LINK:
        refuse(written(root, way, paths.name(rng)), "it leads outside, through a symlink", LINKS)
    for target, rest in {
        "../outside/secret.txt": "",
        "../outside/not-there-yet.txt": "",
        "../outside": "/new/file.txt",
        ".env": "",
        ".git": "/config",
        "config": "/Production_Keys.json",
    }.items():
        name = trees.link(root, word(rng), target)
        refuse(name + rest, f"{name} is a symlink to {target}", LINKS)
    way, why = trees.past_a_loop(root, "../outside")
    refuse(f"{way}/secret.txt", why, trees.PAST_A_LOOP)
    refuse(f"loop/../{trees.link(root, 'settings', '.env')}", "settings is a symlink to .env", trees.PAST_A_LOOP)
    why, _ = trees.link_env(root, f"{word(rng)}.settings")
    for way in paths.INSIDE:
        refuse(written(root, way, ".env"), why, OWN_LINK)
    for folder, file in {".git": "config", "config": "production_keys.json"}.items():
        (root / folder).rename(root / (moved := word(rng)))
        trees.link(root, folder, moved)
        refuse(f"{folder}/{file}", f"since an earlier call, {folder} has become a symlink to {moved}", OWN_LINK)


def linked_root(answer):
    """Another workspace, where each protected name leads through a symlink. Gives it, and the paths to refuse."""
    root = answer.new_folder() / "My Files"
    for name in ("settings", "repository/config", "private/production_keys.json"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("as it was", encoding="utf-8")
    for name, target in {".env": "settings", ".git": "repository", "config": "private", "alias": ".env"}.items():
        trees.link(root, name, target)
    return root, {
        ".env": "it is protected, though it is a symlink",
        ".git/config": "it is protected, though .git is a symlink",
        "config/production_keys.json": "it is protected, though config is a symlink",
        "alias": "it is a symlink to .env, which is a symlink too",
    }
