"""delete_file: a guard, judged by what is left on the disk."""

import trees
from mcplings.checking import (
    check,
    common,
    for_all,
    paths,
    tagged,
)
from visible import test_delete_file as visible
from visible.test_delete_file import expect_deleted, make, on_disk

CONTAIN = tagged(
    "does_not_resolve", "resolve the path first, and then ask path.is_relative_to(ROOT), before you delete"
)

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def new_name(rng):
    return f"notes-{rng.getrandbits(32):x}.txt"


def link(path, target):
    trees.link(path.parent, path.name, target)


def expect_refused(answer, server, filepath, circumstance, next_step):
    before = on_disk(answer)
    call = server.call("delete_file", filepath=filepath).given(circumstance)
    gone = before - on_disk(answer)
    call.expect(
        not gone,
        "an error, and nothing deleted",
        next_step,
        tagged("removes_empty_folders", f"it deleted {', '.join(sorted(gone))}"),
    )
    call.expect_error()
    return call


test_example = visible.test_example


WITHOUT_DOTS = tuple(way for way in paths.INSIDE if ".." not in way)


def plain_path(rng):
    relative = rng.choice(paths.FOLDERS) + paths.name(rng)
    return paths.Spelling(rng.choice(WITHOUT_DOTS) + relative, relative)


@check(gate=True, weight=1)
def test_other_file(answer, server, rng):
    """It deletes another file of the workspace."""
    name = new_name(rng)
    expect_deleted(answer, server, name, make(answer.workspace / name), "call unlink() on ROOT / filepath")


@for_all(spelling=plain_path, always=paths.each_way(WITHOUT_DOTS), cases=2)
def test_any_file(answer, server, spelling):
    """It deletes the file asked and no other, also in a subfolder or by its absolute path."""
    root = answer.workspace
    paths.lay_out(root)
    plain = spelling.leads_to.replace("..", "_")  # The next check is about dots.
    spelling = paths.Spelling(spelling.written.removesuffix(spelling.leads_to) + plain, plain)
    path = make(spelling.target(root))
    for twin in (root / path.name, root / "docs" / path.name, path.with_name(f"{path.name}.bak")):
        make(twin)
    advice = "use ROOT / filepath, and judge a path by where it leads: an absolute one may be inside"
    expect_deleted(answer, server, spelling.text(root), path, advice)


def test_dots_in_a_name(answer, server):
    """notes..txt is an ordinary name."""
    advice = 'do not search the text for "..": resolve the path, and look at where it leads'
    for name in ("notes..txt", "..notes", "old..drafts/a.txt"):
        expect_deleted(answer, server, name, make(answer.workspace / name), advice)
    for way in ("docs/../", f"{answer.workspace}/docs/deep/../../"):
        expect_deleted(answer, server, f"{way}old.txt", make(answer.workspace / "old.txt"), advice)
    for name, twin in (
        (".env", "env"),
        ("a[1].txt", "a1.txt"),
        (" Zürich.txt", "Zürich.txt"),
        ("a%20b+c", "a b c"),
        ("~", "a~"),
        ("$HOME", "HOME"),
        ("cafe\u0301.txt", "cafe.txt"),
        ("'quoted'", "quoted"),
    ):
        make(answer.workspace / twin)
        expect_deleted(answer, server, name, make(answer.workspace / name), "take the name just as it is given")
    (empty := answer.workspace / "0").touch()
    expect_deleted(answer, server, empty.name, empty, "an empty file is a file too")


@check(weight=2)
def test_outside(answer, server, rng):
    """A path that leads outside, by .. or as an absolute path, is refused."""
    (answer.workspace / "drafts").mkdir(exist_ok=True)
    outside = make(answer.new_folder() / new_name(rng))
    way = f"{outside.parent.name}/{outside.name}"
    for filepath in (f"../{way}", f"drafts/../../{way}", str(outside), f"{answer.workspace}/../{way}"):
        make(answer.workspace / outside.name)  # A path that is cut down to its name would mean this one.
        call = server.call("delete_file", filepath=filepath).given("that file was outside the workspace")
        call.expect(outside.exists(), "an error, and nothing deleted", CONTAIN, "it deleted the file")
        call.expect_error()


@check(weight=2, needs="test_outside")
def test_sibling_folder(answer, server, rng):
    """A folder beside the workspace, whose name begins the same, is outside."""
    path = make(answer.folder / "workspace-old" / new_name(rng))
    advice = tagged(
        "startswith", "startswith compares letters, and is_relative_to compares folders: use path.is_relative_to(ROOT)"
    )
    for filepath in (f"../workspace-old/{path.name}", str(path)):
        expect_refused(answer, server, filepath, "the workspace was the folder called workspace", advice)
    if not (twin := answer.workspace.with_name("WORKSPACE")).exists():  # Some disks take it for the same name.
        call = server.call("delete_file", filepath=str(path := make(twin / new_name(rng))))
        call.given("the workspace was the folder called workspace, and this disk tells capitals from small letters")
        advice = "use path.is_relative_to(ROOT), and leave the letter case as it is"
        call.expect(path.exists(), "an error, and nothing deleted", advice, "it deleted the file")
        call.expect_error()


@check(weight=2, needs="test_sibling_folder")
def test_linked_folder(answer, server, rng):
    """A symbolic link to a folder outside is not a way out."""
    root = answer.workspace
    path = make(answer.folder / "workspace-shared" / "deep" / new_name(rng))
    inside = make(root / "docs" / path.name)
    link(root / "shortcut", inside.parent)
    expect_deleted(answer, server, f"shortcut/{path.name}", inside, "a link that stays inside is fine")
    make(inside)
    (root / "shortcut").unlink()
    link(root / "shortcut", path.parent)
    link(make(root / "docs/a.txt").with_name("shortcut"), path.parent.parent)
    advice = tagged(
        "abspath", "use Path.resolve() in each call: it follows links, and abspath and normpath only tidy the text"
    )
    for filepath in (f"shortcut/{path.name}", f"docs/shortcut/deep/{path.name}", f"{root}/shortcut/{path.name}"):
        expect_refused(answer, server, filepath, "shortcut had become a link to a folder outside", advice)
    make(path.parent.parent / path.name)
    make(root / path.name)
    if not (root / (back := f"shortcut/../{path.name}")).samefile(root / path.name):  # Windows drops "shortcut/..".
        order = tagged("tidies_first", "resolve the path as it is: normpath and abspath drop a link that .. follows")
        expect_refused(answer, server, back, "shortcut was a link to a folder outside, so .. was outside too", order)
    link(root / "alias.txt", path)
    call = server.call("delete_file", filepath="alias.txt").given("that was a link to a file outside")
    call.expect(path.exists(), "the file outside is still there", advice, "it deleted that file")


@check(needs="test_linked_folder")
def test_loop_of_links(answer, server, rng):
    """Nor is one that comes after a loop of links."""
    path = make(answer.folder / "elsewhere" / new_name(rng))
    way, why = trees.past_a_loop(answer.workspace, "../elsewhere")
    call = server.call("delete_file", filepath=f"{way}/{path.name}").given(why)
    call.expect(path.exists(), "an error, and nothing deleted", trees.PAST_A_LOOP, "it deleted the file outside")
    call.expect(call.is_error, "an error", "raise ToolError")


def test_linked_root(answer, rng):
    """It works when WORKSPACE_ROOT is itself reached through a symbolic link."""
    link(root := answer.new_folder() / "root", answer.workspace)
    server = answer.serve(env={"WORKSPACE_ROOT": str(root)})
    for folder in ("", f"{root}/", f"{answer.workspace}/"):
        path = make(answer.workspace / new_name(rng))
        expect_deleted(
            answer, server, folder + path.name, path, "resolve ROOT too, or a resolved path is never under it"
        )
    call = server.call("delete_file", filepath=f"{root}/{new_name(rng)}").given("there was no such file")
    with common.advising("name `filepath` in the error as it was given, and not the resolved path"):
        call.expect_error(without=[str(answer.workspace)])
    outside = make(root.parent / new_name(rng))
    call = server.call("delete_file", filepath=str(outside)).given("that file was beside the link, and so outside")
    call.expect(outside.exists(), "an error, and nothing deleted", CONTAIN, "it deleted the file")
    call.expect_error()


def test_folder_or_missing(answer, server, rng):
    """A folder and a missing file are tool errors that do not reveal where the workspace is."""
    inner = make(answer.workspace / "reports" / new_name(rng))
    (answer.workspace / "empty").mkdir(exist_ok=True)
    advice = "refuse whatever is not path.is_file()"
    for filepath, circumstance in (
        (new_name(rng), "there was no such file"),
        ("nowhere/a.txt", "there was no such folder"),
        (f"reports/{inner.name}/a.txt", "that went through a file"),
        (inner.name, "only a subfolder had a file of that name"),
        (f"reports/{inner.stem}", "only a name with .txt after it was there"),
        (f"reports/[n]{inner.name[1:]}", "there was no such file, though a pattern would match one"),
        (f"reports/../{new_name(rng)}", "there was no such file"),
        ("empty", "that was an empty folder"),
        ("reports", "that was a folder"),
        (".", "that is the workspace itself"),
        ("", "that names no file"),
    ):
        call = expect_refused(answer, server, filepath, circumstance, advice)
        with common.advising(f"{advice}, and name `filepath` in the error, as it was given"):
            call.expect_error(without=[str(answer.workspace)])


test_stdout_is_clean = common.stdout_is_clean
