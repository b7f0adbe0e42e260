"""Resources and prompts: the bad request is refused, the backend never sees it, a good one works."""

import base64
import socket
from urllib.parse import quote

import anyio
import mcp_types as T
import pytest
from fastmcp import FastMCP
from mcp import MCPError
from mcp.server import Server

from .support import audit, gateway, posix, serving, until

pytestmark = pytest.mark.anyio
KEY = "the-backends-own-key"
KEYED = {"b": {"command": ["in-memory"], "env": {"API_KEY": KEY}}}


class Library(Server):
    """Answers for any URI and any prompt, so any refusal is the gateway's."""

    def __init__(self, uris=("notes://a", "notes://admin"), text="Hello.", more=(), before=None):
        self.seen = []

        async def resources(ctx, params):
            return T.ListResourcesResult(resources=[T.Resource(name="n", uri=u, description=text) for u in uris])

        async def templates(ctx, params):
            listed = [T.ResourceTemplate(name="n", uri_template=t) for t in ("notes://{name}", "staff://{name}")]
            return T.ListResourceTemplatesResult(resource_templates=listed)

        async def prompts(ctx, params):
            arguments = [T.PromptArgument(name="file", required=True), T.PromptArgument(name="url")]
            return T.ListPromptsResult(prompts=[T.Prompt(name=n, arguments=arguments) for n in ("review", "admin")])

        async def read(ctx, params):
            self.seen.append(params.uri)
            if before:
                await before()
            return T.ReadResourceResult(contents=[T.TextResourceContents(uri=params.uri, text=text), *more])

        async def get(ctx, params):
            self.seen.append(params.arguments)
            if before:
                await before()
            message = T.PromptMessage(role="assistant", content=T.TextContent(text=text))
            return T.GetPromptResult(description=text, messages=[message])

        super().__init__(
            "library",
            on_list_resources=resources,
            on_list_resource_templates=templates,
            on_read_resource=read,
            on_list_prompts=prompts,
            on_get_prompt=get,
        )


def rules(uri="notes://{name}", prompt=None, **rule):
    resources, prompts = {"r": {"backend": "b", "uri": uri, **rule}}, {"review": {"backend": "b", **(prompt or {})}}
    return {"tools": {}, "resources": resources, "prompts": prompts}


async def error_of(request):
    with pytest.raises(MCPError) as raised:
        await request
    return raised.value


async def stopped_by(request):
    last = (await error_of(request)).data["gateway/decisions"][-1]
    assert last["verdict"] == "refused"
    return last["guardrail"]


async def test_a_policy_of_tools_exposes_nothing_else(workspace, era):
    async with gateway(workspace, backend := Library(), era=era) as client:
        assert not client.server_capabilities.resources and not client.server_capabilities.prompts
        for request in (client.read_resource("notes://a"), client.get_prompt("review"), client.list_resources()):
            assert (await error_of(request)).code == T.METHOD_NOT_FOUND
    assert backend.seen == []


async def test_a_role_reaches_only_its_own(workspace, era):
    policy = rules() | {"role": "r", "roles": {"r": ["resource:r", "prompt:review"], "s": ["resource:admin"]}}
    policy["resources"]["admin"] = {"backend": "b", "uri": "notes://admin"}
    async with gateway(workspace, backend := Library(), era=era, **policy) as client:
        assert [each.uri for each in (await client.list_resources()).resources] == ["notes://a"]
        templates = (await client.list_resource_templates()).resource_templates
        assert [each.uri_template for each in templates] == ["notes://{name}"]
        assert [each.name for each in (await client.list_prompts()).prompts] == ["review"]
        errors = [await error_of(client.read_resource(u)) for u in ("notes://admin", "notes://%61dmin", "staff://a")]
        assert len({(error.code, error.message) for error in errors}) == 1
        assert errors[0].code == (-32002 if era == "legacy" else -32602)
        assert await stopped_by(client.get_prompt("admin", {"file": "a"})) == "visibility"
        assert backend.seen == []
        assert (await client.read_resource("notes://a")).contents[0].text == "Hello."
        (message,) = (await client.get_prompt("review", {"file": "a"})).messages
        assert (message.role, message.content.text) == ("assistant", "Hello.")
    records = audit(workspace)
    assert [record["event"] for record in records] == ["refused"] * 4 + ["started", "succeeded"] * 2
    assert (records[5]["resource"], records[5]["arguments"]) == ("r", {"uri": "notes://a"})
    assert (records[7]["prompt"], records[7]["role"]) == ("review", "r")


@posix
@pytest.mark.parametrize("template", ["docs://{+path}", "docs://{path*}", "docs://{path}", "file://{+path}"])
async def test_a_path_in_a_uri_is_judged_by_where_it_leads(workspace, template):
    (workspace / "out").symlink_to(workspace.parent)
    is_file, safe = template.startswith("file"), "" if template.endswith("{path}") else "/"

    def uri(path):
        return f"{workspace.as_uri()}/{quote(path)}" if is_file else f"docs://{quote(path, safe=safe)}"

    limit = {"folder": "work"} if is_file else {"paths": {"path": "work"}}
    backend = Library(uris=[uri(".env"), uri("a.txt"), uri("out/x")])
    async with gateway(workspace, backend, **rules(template, **limit)) as client:
        bad = [uri(path) for path in ("../x", "a/../../x", "out/x", ".env", "a/.ENV")]
        bad += [uri("../x").replace("..", "%2e%2E"), uri(".env").replace(".env", "%2Eenv")]
        bad += ["file:///x", "file://host/x", "file://a.txt"] if is_file else ["docs://%2Fx"]
        for each in bad:
            assert await stopped_by(client.read_resource(each)) == "paths", each
        assert backend.seen == []
        assert [each.uri for each in (await client.list_resources()).resources] == [uri("a.txt")]
        assert (await client.read_resource(asked := uri("a/./東 京#?.txt"))).contents[0].uri == asked
    assert backend.seen == [uri("a/東 京#?.txt")]


async def test_a_template_cannot_be_left_by_dots_or_double_escapes(workspace):
    async with gateway(workspace, backend := Library(), **rules("docs://public/{+page}")) as client:
        for page in ("../staff", "%2e%2e/staff", "%252e%252e/staff", "..%5Cstaff", "a%00"):
            assert await stopped_by(client.read_resource(f"docs://public/{page}")) in ("paths", "validation")
        for uri in (good := ["docs://public/a..b/c", "docs://public/%2561"]):
            await client.read_resource(uri)
    assert backend.seen == good


@pytest.mark.parametrize("whole", [True, False])
async def test_a_domain_in_a_uri_is_checked(workspace, whole):
    policy = rules("https://{host}/{+page}", sites="docs") if whole else rules("web://{url}", urls={"url": "docs"})
    hosts = ("other.test", "docs.example.test.other.test", "docs.example.test")
    *bad, good = [f"https://{host}/a" if whole else "web://" + quote(f"https://{host}/a", safe="") for host in hosts]
    async with gateway(workspace, backend := Library(), **policy) as client:
        for uri in bad:
            assert await stopped_by(client.read_resource(uri)) == "domains"
        await client.read_resource(good)
    assert backend.seen == [good]


async def test_a_prompts_arguments_are_checked(workspace):
    policy = rules(prompt={"paths": {"file": "work"}, "urls": {"url": "docs"}})
    policy["prompts"]["typo"] = {"backend": "b", "name": "review", "paths": {"fiel": "work"}}
    async with gateway(workspace, backend := Library(), limits={"argument_bytes": 500}, **policy) as client:
        for arguments, guardrail in [
            ({}, "validation"),
            ({"file": "a", "more": "b"}, "validation"),
            ({"file": "a" * 600}, "validation"),
            ({"file": "../a"}, "paths"),
            ({"file": "a", "url": "https://other.test"}, "domains"),
        ]:
            assert await stopped_by(client.get_prompt("review", arguments)) == guardrail
        assert "fiel" in (await error_of(client.get_prompt("typo", {"file": "../a"}))).message
        assert [each.name for each in (await client.list_prompts()).prompts] == ["review"]
        await client.get_prompt("review", {"file": "a"})
    assert backend.seen == [{"file": str(workspace / "a")}]


async def test_what_comes_back_is_redacted_and_cut(workspace, era):
    blob = T.BlobResourceContents(uri="notes://b", blob=base64.b64encode(KEY.encode()).decode())
    image = T.BlobResourceContents(uri="notes://c", blob=base64.b64encode(b"\x89PNG" * 500).decode())
    more = [blob, image, T.TextResourceContents(uri="staff://a", text="The salaries.")]
    backend = Library(text=f"Head {KEY} {'word ' * 5000}tail", more=more)
    async with gateway(workspace, backend, era=era, backends=KEYED, limits={"text_chars": 1000}, **rules()) as client:
        read, prompt = await client.read_resource("notes://a"), await client.get_prompt("review", {"file": "a"})
        listed = (await client.list_resources()).resources[0]
    for text in (read.contents[0].text, prompt.messages[0].content.text, prompt.description, listed.description):
        assert text.startswith("Head [REDACTED] ") and text.endswith("tail") and len(text) <= 2000
    assert "holds a secret" in read.contents[1].text and read.contents[2] == image
    assert "salaries" not in read.model_dump_json()


async def test_an_error_a_stall_and_a_flood(workspace):
    ended = []

    async def fail():
        raise MCPError(T.INVALID_PARAMS, f"No such note, with {KEY}")

    async def stall():
        try:
            await anyio.sleep_forever()
        finally:
            ended.append(True)

    for ask in (lambda c: c.read_resource("notes://a"), lambda c: c.get_prompt("review", {"file": "a"})):
        async with gateway(workspace, Library(before=fail), backends=KEYED, **rules()) as client:
            error = await error_of(ask(client))
            assert (error.code, error.message) == (T.INVALID_PARAMS, "No such note, with [REDACTED]")
        async with gateway(workspace, Library(before=stall), limits={"call_seconds": 0.2}, **rules()) as client:
            assert await stopped_by(ask(client)) == "timeout"
            await until(lambda: ended)
        async with gateway(workspace, Library(text="a" * 2000), limits={"result_bytes": 1000}, **rules()) as client:
            assert await stopped_by(ask(client)) == "normalize"


async def test_a_fastmcp_backend_over_http(workspace, era):
    mcp = FastMCP("notes")

    @mcp.resource("notes://files/{path*}{?lines}")
    def note(path: str, lines: int = 1) -> str:
        return f"{lines} of {path}"

    @mcp.prompt
    def review(file: str) -> str:
        return f"Review {file}."

    async with serving(mcp.http_app(), socket.create_server(("127.0.0.1", 0))) as url:
        policy = rules("notes://files/{path*}{?lines}", paths={"path": "work"})
        async with gateway(workspace, backends={"b": {"url": url, "protocol": era}}, **policy) as client:
            assert len((await client.list_resource_templates()).resource_templates) == 1
            read = await client.read_resource("notes://files/a/../b/c%20d.txt?lines=3")
            assert read.contents[0].text == "3 of b/c d.txt"
            assert (await client.get_prompt("review", {"file": "a"})).messages[0].content.text == "Review a."
