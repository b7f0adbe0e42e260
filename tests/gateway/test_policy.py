"""A mistake in the policy stops start-up and names the key."""

import pytest
from click.testing import CliRunner
from gateway import cli, state
from gateway.call import Refusal
from gateway.guardrails import paths
from gateway.guardrails.redaction import Redactor
from gateway.policy import DEFAULT_POLICY, PolicyError, load

GOOD = 'backends.b.command = ["x"]\ntools.t.backend = "b"\n'


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("tools.t.confrim = true", "tools.t.confrim: unknown key"),
        ('tools.t.confirm = "yes"', "tools.t.confirm:"),
        ('tools.u.backend = "nobody"', "tools.u.backend: 'nobody'"),
        ('tools.t.paths.file = "nowhere"', "tools.t.paths.file: 'nowhere'"),
        ('tools.t.urls.url = "nowhere"', "tools.t.urls.url: 'nowhere'"),
        ('tools.t.commands.line = "nowhere"', "tools.t.commands.line: 'nowhere'"),
        ('tools.t.evidence.files = ["file"]', "tools.t.evidence.files: 'file'"),
        ("limits.call_seconds = 0", "limits.call_seconds:"),
        ("limits.call_seconds = inf", "limits.call_seconds:"),
        ('roles.r = ["t"]', "role: required"),
        ('role = "q"\nroles.r = ["t"]', "role: 'q'"),
        ('role = "r"\nroles.r = ["tt"]', "roles.r: 'tt'"),
        ('backends.b.url = "http://127.0.0.1/mcp"', "backends.b: give either"),
        ('backends.b.headers.A = "x"', "backends.b: headers"),
        ('backends.b.egress = "none"', "backends.b.egress: 'none'"),
        ('backends.b.env.A = "${NOT_SET_ANYWHERE}"', "backends.b.env.A: the variable NOT_SET_ANYWHERE"),
        ('folders.f.root = "${POLICY_DIR}/missing"', "folders.f.root:"),
        ('folders.f = { root = ".", protected = ["../x"] }', "folders.f.protected:"),
        ('sites.s.hosts = ["https://example.test"]', "sites.s.hosts:"),
        ('redact.patterns = ["("]', "redact.patterns.0:"),
        ('commands.allow = [" "]', "commands.allow.0:"),
        ('role = "r"\nroles.r = ["resource:t"]', "roles.r: 't' is not in [resources]"),
        ('prompts.p = { backend = "b", paths.file = "nowhere" }', "prompts.p.paths.file: 'nowhere'"),
        ('resources.r = { backend = "b", uri = "a://{x" }', "resources.r:"),
        ('resources.r = { backend = "b", uri = "a://{x}", urls.y = "s" }', "resources.r: y is not a variable"),
        ('resources.r = { backend = "b", uri = "file:///{+x}", paths.x = "f" }', "resources.r: a file: URI"),
        ('resources.r = { backend = "b", uri = "a://b", sites = "none" }', "resources.r.sites: 'none'"),
        ("callers.c = {}", "callers.c: give one of"),
        ('callers.c.token = "short"', "callers.c.token:"),
        ('callers.c.subject = "7"', "callers.c.subject: needs [oauth]"),
        ('callers = { c.user = "u", d.user = "u" }', "callers.d.user: the same as in callers.c"),
        ('role = "r"\nroles.r = []\ncallers.c.user = "u"', "callers.c.role: required"),
        ('oauth.issuer = "http://id.example.test"', "oauth.issuer: must be an https://"),
        ('tools.t.backend = "twice"', "line 3"),
    ],
)
def test_a_mistake_names_its_key(tmp_path, line, named):
    (file := tmp_path / "p.toml").write_text(GOOD + line + "\n", encoding="utf-8")
    result = CliRunner().invoke(cli.main, ["--policy", str(file), "--state", str(tmp_path / "s")])
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert named in result.stderr


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "a").write_bytes(GOOD.encode())
    (tmp_path / "b").write_bytes(GOOD.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "c").write_bytes(GOOD.encode("utf-16"))
    assert load(tmp_path / "a") == load(tmp_path / "b")
    with pytest.raises(PolicyError, match="save it as UTF-8"):
        load(tmp_path / "c")


def test_the_policys_own_secrets_are_redacted(tmp_path, monkeypatch):
    monkeypatch.setenv("PIN", "204863")
    lines = [
        'redact = { env = ["PIN"], patterns = ["ID-[0-9]+"] }',
        'backends.h = { url = "http://127.0.0.1/?key=in-url", headers.Authorization = "Bearer in-header" }',
    ]
    (file := tmp_path / "p.toml").write_text(GOOD + "\n".join(lines), encoding="utf-8")
    redactor = Redactor((policy := load(file)).secrets(), policy.redact.patterns)
    assert redactor.text("204863 ID-7 in-url in-header").split() == ["[REDACTED]"] * 4


def test_variables_are_text_and_never_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("ODD", 'a"\nb = 1')
    file = tmp_path / "p.toml"
    file.write_text(GOOD + 'backends.b.env = { A = "${ODD}", B = "${UNSET_ONE:-b}" }', encoding="utf-8")
    assert load(file).backends["b"].env == {"A": 'a"\nb = 1', "B": "b"}
    file.write_text(GOOD + 'http_token = "${ODD}"', encoding="utf-8")
    with pytest.raises(PolicyError, match="http_token") as error:
        load(file)
    assert "b = 1" not in str(error.value)


def test_each_workspace_has_its_own_state_away_from_the_code(tmp_path, workspace, monkeypatch):
    files = set()
    for root in (tmp_path, workspace, workspace):
        monkeypatch.setenv("WORKSPACE_ROOT", str(root))
        files.add(state.default_file(DEFAULT_POLICY, load(DEFAULT_POLICY)))
    assert len(files) == 2
    assert not any(file.is_relative_to(DEFAULT_POLICY.parent.parent) for file in files)


@pytest.mark.parametrize("name", ["p.toml", "s.db", "s.db-wal"])
def test_tools_cannot_reach_the_policy_or_the_state(workspace, name):
    (file := workspace / "p.toml").write_text(GOOD + 'folders.f.root = "${POLICY_DIR}"', encoding="utf-8")
    cli.protect_own_files(policy := load(file), file, workspace / "s.db")
    with pytest.raises(Refusal, match="protected"):
        paths.resolve(name, policy.folders["f"])
