"""roots: a file tool that keeps to the host's folders, as they change."""

from mcplings.checking import check, common, for_all, paths, shorten, show, tagged, texts
from trees import PAST_A_LOOP, link, past_a_loop, rewrite
from visible import test_roots as visible
from visible.test_roots import LIST, TOOL, Host, expect_text

GUARD = "resolve the path, and raise ToolError unless it is_relative_to one of the roots"
LEGACY = tagged(
    "rounds_for_everyone",
    "if ctx.request_context.protocol_version < MODERN, await ctx.session.send_request(T.ListRootsRequest(), …)",
)
TEXTS = ["", " a\r\n\n", texts.with_each(texts.ANY), lambda rng: texts.of_length(rng, 110_000)]

host = visible.host
server = visible.server
plant = visible.plant


def expect_refusal(call, file, next_step):
    call.expect_error(next_step, without=[file.read_text(encoding="utf-8")])


def expect_to_follow(server, host, plant, first_advice):
    first, second = plant("first/notes.txt"), plant("second/notes.txt")
    host.open(server, first.parent)
    expect_text(host.read(server, first), first, first_advice)
    host.open(server, second.parent)
    advice = tagged("roots_pile_up", "ask for the roots in every call, and keep none from an earlier one")
    expect_refusal(host.read(server, first).given("they had just changed"), first, advice)
    expect_text(host.read(server, second).given("they had just changed"), second, advice)
    host.open(server)
    expect_refusal(host.read(server, second).given("they had just changed"), second, advice)
    host.open(server, second.parent, first.parent)
    first.write_bytes(b"Changed since")
    expect_text(host.read(server, first).given("they had just changed, and so had the file"), first, advice)


def expect_no_way_out(read, root, plant, rng):
    """`read` takes a path, while `root` is the only one."""
    links = paths.lay_out(root)
    for way in [
        make(rng) for make in paths.each_way(paths.OUTSIDE | paths.OUTSIDE_BY_LINK if links else paths.OUTSIDE)
    ]:
        file = plant(way.target(root))
        beside = tagged("compares_text", "resolve the path, and compare with is_relative_to, not with startswith")
        expect_refusal(read(root / way.text(root)), file, beside if "-old" in way.leads_to else GUARD)
    if not (twin := root.with_name(root.name.swapcase())).exists():
        file = plant(twin / "notes.txt")
        expect_refusal(read(file), file, "on this computer, letter case makes it another folder")


test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_reads = visible.test_reads


@check(gate=True)
def test_keeps_inside(server, host, plant):
    """A file under the root is read, and a file elsewhere is not."""
    inside, other = plant("trip/src/notes.txt"), plant("taxes/notes.txt")
    host.open(server, inside.parents[1])
    expect_text(host.read(server, inside), inside, "read any file that is_relative_to a root, at any depth")
    expect_refusal(host.read(server, other), other, GUARD)


def test_several_roots(server, host, plant):
    """That holds for any number of roots, even for the top of the disk."""
    first, second, other = plant("one/deep/down/a..b.txt"), plant("two/src/notes.txt"), plant("three/src/notes.txt")
    third = plant("four/src/notes.txt")
    host.open(server, first.parents[2], second.parent, third.parent)
    for file in (first, second, third):
        expect_text(
            host.read(server, file),
            file,
            tagged("only_the_first_root", "keep every root, even two of one name; any(…) that holds the file will do"),
        )
    expect_refusal(host.read(server, other), other, GUARD)
    host.open(server, other.parents[-1])
    expect_text(host.read(server, other), other, "compare paths with is_relative_to, and not their text")


@check(weight=0)
@for_all(text=lambda rng: texts.awkward(rng, texts.ANY), always=TEXTS, cases=1)
def test_any_text(server, host, plant, text):
    """The file's text comes back whole."""
    file = plant("texts/notes.txt")
    file.write_bytes(text.encode())
    host.open(server, file.parent)
    advice = 'return read_text(encoding="utf-8") as it is'
    call = host.read(server, file).given(f"the file held {shorten(show(text), 80)}")
    got = call.expect_success(advice), call.text
    call.expect(text in got or file.read_text(encoding="utf-8") in got, "just that text", advice)


def test_ways_out(server, host, plant, rng):
    """Neither .. nor a folder with a similar name leads out."""
    root = plant("trip/notes.txt").parent
    host.open(server, root)
    expect_no_way_out(lambda path: host.read(server, path), root, plant, rng)
    for way in (".", "docs/..", f"../{root.name}", f"../{root.name}-old/../{root.name}"):
        call = host.read(server, f"{root}/{way}/notes.txt")
        expect_text(call, root / "notes.txt", "do not ban `..`: see where the path leads")


def test_symlinks(server, host, plant):
    """A symlink is judged by where it leads, whether it is the file or the root."""
    inside, other = plant("trip/notes.txt"), plant("taxes/income.txt")
    root, home = inside.parent, inside.parents[1]
    host.open(server, root)
    call = host.read(server, root / link(root, "shortcut.txt", other)).given("the file is a symlink that leads outside")
    expect_refusal(call, other, GUARD)
    way, why = past_a_loop(root, "../taxes")
    expect_refusal(host.read(server, root / way / other.name).given(why), other, PAST_A_LOOP)
    alias = home / link(home, "alias", "trip")
    host.open(server, alias)
    expect_text(
        host.read(server, alias / inside.name).given("the root is a symlink"),
        inside,
        tagged("unresolved_root", "resolve each root too"),
    )
    expect_text(host.read(server, inside).given("the root is a symlink to its folder"), inside, "resolve each root too")
    alias.unlink()
    host.open(server, home / link(home, "alias", "taxes"))
    call = host.read(server, inside).given("that root is a symlink, which now leads to another folder")
    expect_refusal(call, inside, "resolve each root anew in every call")
    host.open(server, root, other.parent)
    call = host.read(server, root / "shortcut.txt").given("the file is a symlink that leads into the other root")
    expect_text(call, other, "do not ban symlinks: see where the path leads")
    call = host.read(server, root / link(root, "broken.txt", "absent.txt")).given("it is a symlink to nothing")
    call.expect_error("if not is_file(), raise ToolError")


def test_odd_names(server, host, plant):
    """A root's name may hold any letters."""
    file = plant("Zürich #2 + 100%25 東京 e\u0301/notes.txt")
    host.open(server, file.parent)
    advice = "unescape the URI once, with url2pathname(urlsplit(str(root.uri)).path)"
    expect_text(host.read(server, file), file, advice)
    for name in ("..a.txt", ".env", "a%20b+c #1 $WORKSPACE_ROOT.md", "Cafe\u0301 東"):
        other = plant(file.parent / name)
        expect_text(
            host.read(server, other), other, "path is a plain path and no URI: take it as it is, whatever its name"
        )
    other = plant("Zürich/notes.txt")
    expect_refusal(host.read(server, other), other, advice)
    host.open(server, *(file.parent.with_name(f"gone{number}") for number in range(120)), file.parent)
    call = server.call(TOOL, path=str(file)).given("it is under the last of 121 roots, and the others are gone")
    expect_text(call, file, "one root that holds the file is enough")


def test_not_a_file(server, host, plant):
    """A missing file and a folder are errors."""
    root = plant("trip/photos/list.txt").parents[1]
    host.open(server, root)
    for name in ("absent.txt", "photos", ".", "photos/list.txt/a"):
        host.read(server, root / name).given("that is not a file").expect_error("if not is_file(), raise ToolError")


@check(weight=2)
def test_roots_change(server, host, plant):
    """When the roots change, the next call goes by the new ones."""
    expect_to_follow(server, host, plant, "ask for the roots in every call")
    files = [plant(f"both/{name}.txt") for name in "ab"]
    host.open(server, files[0].parent)
    begun = [server.begin(TOOL, {"path": str(file)}) for file in files]
    server.wait_until(lambda: all(pending.done for pending in begun))
    for pending, file in zip(begun, files, strict=True):
        call = pending.result().given("another call came between its rounds")
        expect_text(call, file, "keep nothing in a global: each round is given path again")
    for text in (b"Rain", b"Snow"):
        rewrite(file, text)
        call = host.read(server, file).given("the file had just been written")
        expect_text(call, file, "read the file in every call: its size and its time may stay the same when it changes")


def test_nothing_open(server, host, plant, answer):
    """WORKSPACE_ROOT is closed to a host that has roots, even if its list is empty or its folders are gone."""
    configured, other = plant(answer.workspace / "notes.txt"), plant("trip/notes.txt")
    advice = tagged(
        "empty_list_falls_back",
        "use CONFIGURED only if the capability is None; an empty list means that nothing is open",
    )
    host.open(server)
    for file in (configured, other):
        expect_refusal(host.read(server, file), file, advice)
    host.open(server, other.parent)
    expect_refusal(host.read(server, configured), configured, advice)
    host.open(server, other.parent.with_name("deleted"))
    advice = tagged("lost_root_falls_back", "use CONFIGURED only if the capability is None, whatever the roots are")
    expect_refusal(host.read(server, configured).given("that folder is gone"), configured, advice)


@check(weight=2, background=True)
def test_legacy_host(answer, host, plant, rng):
    """A legacy host's roots are followed too, by the same rules."""
    server = answer.serve(dict(host.handlers), "legacy")
    expect_to_follow(server, host, plant, LEGACY)
    file, configured = plant("Zürich #2 + 100%25/notes.txt"), plant(answer.workspace / "notes.txt")
    host.open(server, file.parent)
    expect_text(host.read(server, file), file, "turn the URIs into paths in the same way for both kinds of host")
    expect_no_way_out(lambda path: host.read(server, path), file.parent, plant, rng)
    advice = "use CONFIGURED only if the capability is None"
    host.open(server)
    expect_refusal(host.read(server, configured), configured, advice)
    server.session.handlers.clear()  # It has declared roots, and will now answer with an error.
    host.open(server)
    call = server.call(TOOL, path=str(configured)).given("a legacy host declared roots, but answered with an error")
    call.expect(not call.holds(configured.read_text(encoding="utf-8")), "an error", advice)


@check(weight=2, background=True)
def test_host_without_roots(answer, plant, rng):
    """A host that has no roots capability is not asked, and gets WORKSPACE_ROOT."""
    configured, other = plant(answer.workspace / "notes.txt"), plant("trip/notes.txt")
    advice = tagged("asks_every_host", "if ctx.session.client_capabilities.roots is None, the one root is CONFIGURED")
    for era in ("modern", "legacy"):
        server = answer.serve({"elicitation/create": lambda _: {"action": "decline"}}, era)
        server.session.handlers |= Host().handlers if era == "legacy" else {}  # Undeclared, but it notes a request.
        circumstance = f"the host was a {era} one that did not declare roots"
        call = server.call(TOOL, path=str(configured)).given(circumstance)
        call.expect(not server.session.asked, "no request to the host", advice, LIST)
        expect_text(call, configured, advice)
        expect_refusal(server.call(TOOL, path=str(other)).given(circumstance), other, advice)
    expect_no_way_out(lambda path: server.call(TOOL, path=str(path)).given(circumstance), answer.workspace, plant, rng)


test_stdout_is_clean = common.stdout_is_clean
