"""multi_server: one client a server, over stdio and HTTP, with clashing names and servers that fail."""

import sys
from pathlib import Path

from hosts import EVERY_BLOCK, PICTURE, UNTIDY, expect_answer, expect_told, in_blocks, protocol_errors, with_data
from mcplings.checking import Backend, Result, call, check, coined, show, tagged, texts
from pages import in_pages
from visible import test_multi_server as visible
from visible.test_multi_server import expect_offered, starts

servers = visible.servers
test_stdio_and_http = visible.test_stdio_and_http


@check(weight=3)
def test_names(servers, rng):
    """Tools of the same name, and names that the API refuses, each reach their own server."""
    one, two, *found = (coined(rng) for _ in range(8))
    paged = servers.http(one, {"search": found[0], "Files.v2.read-all": found[1]})
    in_pages(paged, "tools", paged.tools.values(), 1)
    servers.http(f"my {two}", {"search": found[2], "old__search": found[3]})
    servers.http("Café [2]", {"météo/: 東京": found[4], "_x_": found[5]})
    names = [f"{one}__search", f"{one}__Files_v2_read-all", f"my_{two}__search", f"my_{two}__old__search"]
    names += ["Caf___2___m_t_o_____", "Caf___2____x_"]
    circumstance = "two have search, and the other tools are Files.v2.read-all, old__search, météo/: 東京 and _x_"
    run = servers.ask(circumstance, [call(name, query="tea", **UNTIDY) for name in names])
    run.given(f"{one} lists its tools in pages")
    renaming = 'pass the whole name through re.sub(r"[^a-zA-Z0-9_-]", "_", …)'
    expect_offered(run, names, f"use list_tools(), which reads every page, and {renaming}")
    next_step = tagged(
        "splits_the_name",
        "look the name up in routes, and call tool.name: the model's name cannot be split back into its parts",
    )
    expect_answer(run, next_step)
    expect_told(run, found, next_step)
    whole = {"query": "tea"} | UNTIDY
    as_they_are = all(each.arguments == whole for each in run.calls)
    run.expect(as_they_are, f"the arguments {show(whole)}", "pass the arguments on as they are", run.called)


def move_to_awkward_paths(entry, folder):
    """The same Python and the same script, at paths that a shell would take apart."""
    if sys.platform != "win32":  # There, most users may not make a symlink.
        python, link = Path(entry["command"]), folder / "My Tools"
        link.symlink_to(python.parents[1])
        entry["command"] = str(link / python.parent.name / python.name)
    script = folder / "Ann's Mail Server.py"
    script.write_bytes(visible.RELAY.read_bytes())
    entry["args"] = [str(script) if each.endswith(".py") else each for each in entry["args"]]


@check(weight=2, background=True)
def test_keys(servers, model, rng):
    """Each server is started as its entry says, with its own env or headers and no other key."""
    key, token = f"key-{coined(rng)}", f"Bearer {coined(rng)}"
    settings = {"NOTES_KEY": key, "NOTES_MODE": " Read  Only ", "NOTES_TAG": "", "OPENAI_API_KEY": "its-own-key"}
    settings |= {"NOTES_PASSWORD": "pa$PATH=${PATH}", "NOTES_FOLDER": "~/notes"}
    notes = servers.stdio("notes", {"find": "Nothing."}, env=settings)
    headers = {"Authorization": token, "X-Team": "Blue, $PATH, ${PATH}"}
    web = servers.http("web", {"search": "Nothing."}, headers=headers)
    others = servers.stdio("diary", {"find": "Nothing."}), servers.http("shop", {"search": "Nothing."})
    own_key, own_token = f"key-{coined(rng)}", f"key-{coined(rng)}"
    mail = servers.stdio("mail", {"find": "Nothing."}, env={"MAIL_KEY": own_key})
    move_to_awkward_paths(servers.entries["mail"], servers.folder)
    maps = servers.http("maps", {"find": "Nothing."}, headers={"X-Api-Key": own_token})
    servers.entries["atlas"] = {"url": maps.url, "headers": {"X-Api-Key": (second := f"key-{coined(rng)}")}}
    run = servers.ask("notes and mail each have a key in env, and web, maps and atlas each have one in headers")
    expect_answer(run, "use entry.get(…) for env and headers, which an entry may lack")
    run.expect(
        starts(mail) or not starts(notes),
        received="notes was started, but not mail, whose command and args have paths with spaces",
        expected="every server started",
        next_step='pass entry["command"] and entry["args"] to StdioTransport as they are: do not split or quote them',
    )
    run.expect(
        starts(notes) and all(env.get(name) == value for env in starts(notes) for name, value in settings.items()),
        received=f"the notes server did not get all of {show(settings)}",
        expected="a server that is started with its entry's env",
        next_step='pass env=entry.get("env") to StdioTransport, and expand nothing in it',
    )
    run.expect(
        web.requests and all(each.headers.get(name) == headers[name] for each in web.requests for name in headers),
        received=f"the web server did not get all of {show(headers)}",
        expected="requests with the entry's headers",
        next_step='pass headers=entry.get("headers") to StreamableHttpTransport',
    )
    run.expect(
        own_key in str(starts(mail)) and any(each.headers.get("X-Api-Key") == own_token for each in maps.requests),
        received="mail did not get MAIL_KEY, or maps did not get X-Api-Key",
        expected="every server with all of its own env or headers",
        next_step="pass each entry's env or headers on whole",
    )
    run.expect(
        any(each.headers.get("X-Api-Key") == second for each in maps.requests),
        received="no request had the key of atlas, whose url is that of maps",
        expected="a connection for each entry, with its own headers",
        next_step="make a client for every entry, even if another has the same url",
    )
    for backend in (notes, web, *others, mail, maps):
        seen = f"{starts(backend)} {[request.headers.items() for request in backend.requests]}"
        keys = {"OPENAI_API_KEY": (model.key, None), "NOTES_KEY": (key, notes), "the web token": (token, web)}
        keys |= {"MAIL_KEY": (own_key, mail), "the maps key": (own_token, maps), "the atlas key": (second, maps)}
        leaked = [name for name, (value, owner) in keys.items() if value in seen and backend is not owner]
        run.expect(
            not leaked,
            received=f"the {backend.server_name} server was given {' and '.join(leaked)}",
            expected="only what its own entry names",
            next_step="pass the entry's own env or headers, and leave os.environ out of it",
        )


@check(weight=2)
def test_server_down(servers, rng):
    """Servers that cannot be reached are named on stderr, and the rest are used."""
    missing, broken, quits, unlisted, mistyped, good, found = (coined(rng) for _ in range(7))
    greeter = servers.http(unlisted, {"search": "Nothing."})
    greeter.always_answer(lambda asked: greeter.error(500) if b'"tools/list"' in asked.body else greeter.respond(asked))
    servers.entries[missing] = {"command": str(servers.folder / "not-installed"), "args": []}
    with servers.http(broken, {"search": "Nothing."}).failing(503):
        servers.entries[mistyped] = {"url": servers.entries[broken]["url"].removeprefix("http://")}
        servers.http(good, {"search": found})
        servers.entries[quits] = {"command": sys.executable, "args": ["-I", "-S", "-c", "pass"]}
        circumstance = f"the command of {missing} does not exist, {quits} exits at once, {broken} answers 503"
        circumstance += f", the url of {mistyped} has no http://, and {unlisted} fails at tools/list"
        run = servers.ask(circumstance, call(f"{good}__search", query="tea"))
    next_step = "put try and except Exception around each server's transport, connection and list_tools, and go on"
    expect_offered(run, [f"{good}__search"], next_step)
    expect_answer(run, next_step)
    expect_told(run, [found], next_step)
    run.expect(
        all(name in run.finished.stderr for name in (missing, broken, quits, mistyped, unlisted)),
        received=f"on stderr: {run.finished.stderr.strip() or '(nothing)'}",
        expected=f"lines that name {missing}, {broken}, {quits}, {mistyped} and {unlisted}",
        next_step="print the name of a server that you leave out, with file=sys.stderr",
    )


@check(weight=2, background=True)
def test_server_dies(servers, rng):
    """A failing tool, and servers that die during a call, are reported to the model."""
    complaint, found = (texts.lengthy(coined(rng)) for _ in range(2))
    refusal = f"Connection closed by the printer. {texts.lengthy(coined(rng))}"
    parts = (twice := coined(rng)), twice, coined(rng)
    in_parts = {
        "read": with_data(PICTURE, *parts),
        "save": in_blocks(*parts[:2], PICTURE, parts[2], is_error=True),
        "close": Result(content=[]),
    }
    servers.stdio("notes", {"find": Backend.hang_up})
    web = servers.http("web", {"search": found, "open": Result.error(complaint), "print": "Done.", **in_parts})
    servers.http("shop", {"find": Backend.hang_up})
    first = [call(name, query="tea") for name in ("notes__find", "shop__find", "web__open", "web__print")]
    then = "web__search", "notes__find", "web__read", "web__save"
    circumstance = "notes and shop died during their calls; web gave tool errors, and results of several blocks or none"
    for tool in ("count", "sort"):
        web.add_tool(tool, lambda _: "Nine.")
    quota, last = f"Ask for {coined(rng)}.", [call("web__close"), call("web__count"), call("web__sort")]
    with protocol_errors(web, {"print": (refusal, -32000), "count": (quota, -32603), "sort": (quota, -32001)}):
        run = servers.ask(circumstance, first, [call(name, query="tea") for name in then], last)
    run.given("web__print, web__count and web__sort got the protocol errors -32000, -32603 and -32001")
    run.given("some blocks were pictures, and some repeated a text")
    expect_answer(
        run,
        tagged(
            "trusts_raise_on_error",
            "a dead server raises even with raise_on_error=False: catch that, and return a sentence",
        ),
    )
    next_step = f"return a sentence for a dead server; for a result or a tool's error, {EVERY_BLOCK}"
    expect_told(run, [None, None, complaint, ..., found, None, parts, parts, ..., ..., ...], next_step)
    next_step = tagged(
        "every_exception_is_a_death",
        "a live server may send any code or words: return an MCPError's text, unless it is a ConnectionClosedError",
    )
    expect_told(run, [..., ..., ..., refusal, *[...] * 5, quota, quota], next_step)
    names = [each.name for each in web.calls]
    run.expect(len(set(names)) == len(names), "each call made once", "leave it to the model to try again", run.called)
