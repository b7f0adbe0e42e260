"""Count the redactor's false hits in ordinary code, and its misses among planted secrets.

    python benchmarks/redaction.py [--held-out] [--show]

The rules were tuned on the standard library, a few other libraries and TUNING. --held-out measures LIBRARIES and
HELD_OUT instead. Whoever tunes a rule against those must replace them. Every hit in code counts as false, also
a password that a test or an example really holds. The secrets are random and belong to nobody.
"""

import importlib.util
import random
import re
import string
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "servers"))
from gateway.guardrails.redaction import Redactor

EACH = 10
LIBRARIES = ["IPython", "a2a", "httpx", "joserfc", "jupyter_client", "langgraph", "matplotlib", "pydantic", "uvicorn"]
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_letters + string.digits + "_-",
    "d": string.digits,
    "U": string.ascii_uppercase + "234567",
    "l": string.ascii_lowercase,
    "p": string.ascii_letters + string.digits + "!@#%^*",
}
# <a36> is 36 random characters of that alphabet. A vendor's key is planted in each place, named or not.
# A password has no format, so it is planted only under a name.
TUNING = {
    "keys": [
        *("ghp_<a36>", "sk-proj-<u74>T3BlbkFJ<u74>", "AIza<u35>", "xoxb-<d12>-<d12>-<a24>", "glpat-<u20>"),
        *("npm_<a36>", "sk-ant-api03-<u93>AA", "github_pat_<a22>_<a59>", "AKIA<U16>", "sk_live_<a24>"),
        *("SG.<u22>.<u43>", "hf_<l34>", "gsk_<a52>", "dop_v1_<h64>", "shpat_<h32>", "pypi-AgEIcHlwaS5vcmc<u70>"),
        *("dapi<h32>", "lin_api_<a40>", "xai-<a80>", "sk-or-v1-<h64>", "PMAK-<h24>-<h34>"),
        *("eyJ<a17>.eyJ<a60>.<u43>", "gho_<a36>", "ASIA<U16>", "rk_live_<a32>", "pplx-<a48>", "r8_<a37>"),
        *("ntn_<d11><a35>", "glsa_<a32>_<h8>", "dp.pt.<a43>", "pul-<h40>", "rubygems_<h48>", "sq0atp-<u22>"),
        *("hvs.<u95>", "tvly-<a32>", "https://hooks.slack.com/services/T<U8>/B<U10>/<a24>"),
    ],
    "places": [
        *("{}", 'client = Client("{}")', "Request failed for {}: 401", "-{}", "KEYS = ['{}']"),
        *("| ci | {} | active |", "2026-01-05 12:00:01 WARN rejected {} (expired)", '["{}"]', "run --with {}"),
        *("<td>{}</td>", "prod,{},2026-02-01", "Here it is: {}. Keep it safe."),
    ],
    "passwords": [
        *("<a12>", "<h32>", "<p14>", "<l7><d2>", "<b40>", "<a20>", "<h40>", "<p10>", "<l5>-<l6>-<d3>", "<u43>"),
        *("<h8>-<h4>-<h4>-<h4>-<h12>", "<a16>", "<h24>", "<p12>", "<l8><d4>", "<b32>", "<u24>"),
    ],
    "names": [
        *("DB_PASSWORD={}", "export API_KEY='{}'", 'password = "{}"', "  password: {}", '{{"client_secret": "{}"}}'),
        *("api_key = {}", "connect(user='me', passwd='{}')", "GET /v1?access_token={}&page=2", "SERPER_KEY={}"),
        *("mysql --password={} shop", "<password>{}</password>", "SMTP_PASS={}", "Server=db;Pwd={};"),
        *("      - POSTGRES_PASSWORD={}", "spring.datasource.password={}", "const apiKey = '{}';", "X-Api-Key: {}"),
        *("aws_secret_access_key = {}", "$config['db_password'] = '{}';", "ENV JWT_SECRET={}", 'Token: "{}",'),
        *("redis://:{}@cache.test:6379/0", "//registry.test/:_authToken={}", "SECRET_KEY = '{}'"),
        *("secret_key_base: {}", "define('DB_PASSWORD', '{}');", "machine a.test login me password {}"),
        *('$env:GH_TOKEN = "{}"', "MYSQL_ROOT_PASSWORD: {}", 'admin_password = "{}"', "set SERVICE_TOKEN={}"),
        *('String dbPassword = "{}";', 'apiKey := "{}"', "amqp://app:{}@queue.test/", "Authorization: Bearer {}"),
        *("'refresh_token': '{}'", "PGPASSWORD={} psql shop", "jdbc:mysql://db.test/shop?user=app&password={}"),
        *('<add key="ApiKey" value="{}" />', "CREATE USER app WITH PASSWORD '{}';", "webhook_secret: '{}'"),
        *("tool login --token {}", 'os.environ["SEARCH_API_KEY"] = "{}"'),
    ],
}
HELD_OUT = {
    "keys": [
        *("ghs_<a36>", "xoxp-<d12>-<d12>-<d13>-<h32>", "sk-svcacct-<u74>T3BlbkFJ<u74>", "shpss_<h32>"),
        *("doo_v1_<h64>", "glptt-<h40>", "NRAK-<U27>", "xkeysib-<h64>-<a16>", "sntryu_<h64>", "pscale_tkn_<u43>"),
        *("sbp_<h40>", "nvapi-<u64>", "GOCSPX-<u28>", "figd_<u40>"),
    ],
    "places": ["ci;{};active", "KeyError({})", "GET /keys/{}/usage 200", '+    "{}",'],
    "passwords": [
        *("<a24>", "<h20>", "<p16>", "<l6><d3>", "<b28>", "<u32>"),
    ],
    "names": [
        *("    REDIS_PASSWORD: '{}'", "db.password = {}", 'declare -x DEPLOY_TOKEN="{}"', 'let clientSecret = "{}"'),
        *(":api_key => '{}',", "mongodb+srv://app:{}@db.test/shop", "Authorization: Token {}"),
        *("Password={};Encrypt=true", "docker run -e MAIL_PASSWORD={} app", "login failed: user=me password={}"),
        *("<ApiKey>{}</ApiKey>", "curl -u me:{} https://a.test", "passphrase: {}", '#define WIFI_PASSWORD "{}"'),
        '{{"auth": {{"accessToken": "{}"}}}}',
    ],
}


def code(held_out: bool) -> Iterator[Path]:
    if not held_out:
        yield from (
            file for file in Path(sysconfig.get_path("stdlib")).rglob("*.py") if "site-packages" not in file.parts
        )
    for name in LIBRARIES if held_out else []:
        spec = importlib.util.find_spec(name)
        assert spec and spec.submodule_search_locations, f"{name} is not installed"
        yield from Path(next(iter(spec.submodule_search_locations))).rglob("*.py")


def false_hits(redactor: Redactor, files: Iterator[Path], show: bool) -> None:
    counts: Counter[str] = Counter()
    for file in sorted(files):
        text = file.read_bytes().decode(errors="replace")
        spans = redactor.spans(text)
        counts.update(files=1, lines=text.count("\n"), hits=len(spans), changed=bool(spans))
        for start, end in spans if show else []:
            before = text[max(0, start - 50) : start].rpartition("\n")[2].lstrip()
            print(f"  {file.name}: {before}«{text[start:end][:50]!r}»")
    print("Code: {hits} hits in {lines:,} lines; {changed} of {files:,} files changed".format_map(counts))


def misses(redactor: Redactor, title: str, formats: list[str], places: list[str], show: bool) -> None:
    rng, missed = random.Random(0), Counter[str]()
    for form in formats:
        for place in places * EACH:
            secret = re.sub(r"<(\w)(\d+)>", lambda part: "".join(rng.choices(ALPHABETS[part[1]], k=int(part[2]))), form)
            clean = redactor.text(f"before\n{place.format(secret)}\nafter\n")
            # Any 8 characters in a row that survive count as a miss.
            if any(secret[at : at + 8] in clean for at in range(len(secret) - 7)):
                missed[place.format(form)] += 1
    for case, count in missed.items() if show else []:
        print(f"  {count:2} of {EACH}: {case}")
    print(f"{title}: {missed.total()} of {len(formats) * len(places) * EACH:,} missed")


@click.command()
@click.option("--held-out", is_flag=True, help="Measure the code and the secrets that no rule was tuned on.")
@click.option("--show", is_flag=True, help="List each hit and each miss.")
def main(held_out: bool, show: bool) -> None:
    redactor, planted = Redactor(), HELD_OUT if held_out else TUNING
    false_hits(redactor, code(held_out), show)
    misses(redactor, "Vendors' keys", planted["keys"], planted["places"], show)
    misses(redactor, "Named passwords and keys", planted["passwords"], planted["names"], show)


if __name__ == "__main__":
    main()
