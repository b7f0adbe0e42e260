"""roots: a file tool that keeps to the host's folders, as they change."""

from mcplings.checking import check, common, tagged
from trees import link
from visible import test_roots as visible
from visible.test_roots import LIST, TOOL, Host, expect_text

GUARD = "resolve the path, and raise ToolError unless it is_relative_to one of the roots"
LEGACY = tagged(
    "rounds_for_everyone",
    "if ctx.request_context.protocol_version < MODERN, await ctx.session.send_request(T.ListRootsRequest(), …)",
)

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


test_starts = visible.test_starts
test_has_tool = visible.test_has_tool
test_reads = visible.test_reads


@check(gate=True, weight=2)
def test_keeps_inside(server, host, plant):
    """A file under any of the roots is read, and a file elsewhere is not."""
    first, second, other = plant("one/deep/down/a..b.txt"), plant("two/notes.txt"), plant("three/notes.txt")
    host.open(server, first.parents[2], second.parent)
    for file in (first, second):
        expect_text(
            host.read(server, file),
            file,
            tagged("only_the_first_root", "one root that holds the file is enough: use any(…)"),
        )
    expect_refusal(host.read(server, other), other, GUARD)


def test_ways_out(server, host, plant):
    """Neither .. nor a folder with a similar name leads out."""
    root, sibling, other = plant("trip/notes.txt").parent, plant("trip-old/notes.txt"), plant("taxes/income.txt")
    host.open(server, root)
    expect_refusal(host.read(server, root / ".." / "taxes" / "income.txt"), other, GUARD)
    expect_refusal(
        host.read(server, sibling),
        sibling,
        tagged("compares_text", "compare paths with is_relative_to, not text with startswith"),
    )


def test_symlinks(server, host, plant):
    """A symlink is judged by where it leads, whether it is the file or the root."""
    inside, other = plant("trip/notes.txt"), plant("taxes/income.txt")
    root, home = inside.parent, inside.parents[1]
    host.open(server, root)
    call = host.read(server, root / link(root, "shortcut.txt", other)).given("the file is a symlink that leads outside")
    expect_refusal(call, other, GUARD)
    alias = home / link(home, "alias", "trip")
    host.open(server, alias)
    expect_text(
        host.read(server, alias / inside.name).given("the root is a symlink"),
        inside,
        tagged("unresolved_root", "resolve each root too"),
    )


def test_odd_names(server, host, plant):
    """A root's name may hold any letters."""
    file = plant("Zürich #2 + 100%25 東京/notes.txt")
    host.open(server, file.parent)
    advice = "unescape the URI once, with url2pathname(urlsplit(str(root.uri)).path)"
    expect_text(host.read(server, file), file, advice)


def test_not_a_file(server, host, plant):
    """A missing file and a folder are errors."""
    root = plant("trip/photos/list.txt").parents[1]
    host.open(server, root)
    for name in ("absent.txt", "photos"):
        host.read(server, root / name).given("that is not a file").expect_error("if not is_file(), raise ToolError")


@check(weight=2)
def test_roots_change(server, host, plant):
    """When the roots change, the next call goes by the new ones."""
    expect_to_follow(server, host, plant, "ask for the roots in every call")


def test_nothing_open(server, host, plant, answer):
    """WORKSPACE_ROOT is closed to a host that has roots, even if its list is empty."""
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


@check(weight=2)
def test_legacy_host(answer, host, plant):
    """A legacy host's roots are followed too."""
    expect_to_follow(answer.serve(host.handlers, "legacy"), host, plant, LEGACY)


@check(weight=2)
def test_host_without_roots(answer, plant):
    """A host that has no roots capability is not asked, and gets WORKSPACE_ROOT."""
    configured, other = plant(answer.workspace / "notes.txt"), plant("trip/notes.txt")
    advice = tagged("asks_every_host", "if ctx.session.client_capabilities.roots is None, the one root is CONFIGURED")
    for era in ("modern", "legacy"):
        server = answer.serve(era=era)
        server.session.handlers |= Host().handlers if era == "legacy" else {}  # Undeclared, but it notes a request.
        circumstance = f"the host was a {era} one that did not declare roots"
        call = server.call(TOOL, path=str(configured)).given(circumstance)
        call.expect(not server.session.asked, "no request to the host", advice, LIST)
        expect_text(call, configured, advice)
        expect_refusal(server.call(TOOL, path=str(other)).given(circumstance), other, advice)


test_stdout_is_clean = common.stdout_is_clean
