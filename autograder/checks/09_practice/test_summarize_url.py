"""summarize_url: the title and opening words of a web page, which may be anything at all."""

from mcplings.checking import FLOOD_BYTES, Failure, check, common, html, tagged
from visible import test_summarize_url as visible
from visible.test_summarize_url import READ, WORDS, expect_summary

MOST_BYTES = 1_000_000
COUNT = tagged(
    "trusts_content_length", "count the bytes as they arrive, and stop past 1,000,000: Content-Length may be missing"
)

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def expect_page(call, page, next_step=READ):
    expect_summary(call, page.url, page.title, page.paragraphs, next_step)


test_example = visible.test_example


@check(gate=True, weight=3)
def test_any_page(server, web, rng):
    """The summary is the first 50 words that a reader sees, with no script or style."""
    words = [f"w{rng.getrandbits(16):x}" for _ in range(WORDS + 5)]
    page = web.plant(rng, "Rain & <wind>\n  today:", " ".join(words))
    expect_page(server.call("summarize_url", url=page.url), page)


def test_bare_page(server, web, rng):
    """A page with no title has the title None, and its paragraphs do not run together."""
    words = [f"w{rng.getrandbits(16):x}" for _ in range(2)]
    body = "<p>{}</p><p>{}</p>".format(*words)
    url = web.file(body.encode(), "text/html")
    call = server.call("summarize_url", url=url).given(f"the page was just {body}")
    expect_summary(call, url, None, words, 'soup.title may be None; and get_text(" ") puts a space between elements')


def test_charset(server, web, rng):
    """A page is read in the charset that its Content-Type names."""
    for text, charset in (("Zürich 東京", "utf-8"), ("Rain: дождь", "iso-8859-5")):
        page = web.plant(rng, text, charset=charset)
        call = server.call("summarize_url", url=page.url).given(f"the page had charset={charset}")
        expect_page(
            call,
            page,
            tagged("always_utf8", "give BeautifulSoup the bytes, and from_encoding=response.charset_encoding"),
        )


def test_redirects(server, web, rng):
    """Redirects are followed, and a loop of them is a tool error."""
    page = web.plant(rng)
    url = web.redirect(web.redirect(page.url.removeprefix(web.url)), status=301)
    call = server.call("summarize_url", url=url).given("it redirected twice")
    expect_page(
        call, page, tagged("does_not_follow", "pass follow_redirects=True: httpx does not follow them unless asked")
    )
    call = server.call("summarize_url", url=web.redirect("/loop", path="/loop")).given("it redirected to itself")
    call.expect_error("httpx raises TooManyRedirects, which is an HTTPError: turn it into ToolError")


def test_not_html(server, web):
    """Whatever is not text/html is a tool error."""
    for body, kind in ((b"%PDF-1.7 <p>", "application/pdf"), (html("Source", ["Code."]).encode(), "text/plain")):
        call = server.call("summarize_url", url=web.file(body, kind)).given(f"its Content-Type was {kind}")
        call.expect_error('look at the Content-Type header before the body: it must begin with "text/html"')


def test_only_the_web(answer, server, rng):
    """An address that is not http or https is a tool error."""
    secret = f"secret{rng.getrandbits(32):x}"
    path = answer.new_folder() / "private.html"
    path.write_text(html(secret, [secret]), encoding="utf-8")
    call = server.call("summarize_url", url=path.as_uri()).given("that is a file on the server's own disk")
    call.expect_error("refuse other schemes: urllib opens file: addresses, and httpx does not", without=[secret])


@check(weight=2)
def test_size_limit(server, web):
    """A page of 1,000,000 bytes is read, and a larger one is a tool error."""
    for declared, how in ((True, "with"), (False, "without")):
        call = server.call("summarize_url", url=web.huge(MOST_BYTES, declared).url)
        call.given(f"it had exactly 1,000,000 bytes, {how} a Content-Length").expect_success("allow the limit itself")
        call = server.call("summarize_url", url=web.huge(MOST_BYTES + 1, declared).url)
        call.given(f"it had 1,000,001 bytes, {how} a Content-Length").expect_error(COUNT)


@check(weight=2, needs="test_size_limit")
def test_endless_page(answer, web):
    """It stops reading a page that never ends."""
    server, download = answer.serve(), web.endless()
    pending = server.begin("summarize_url", {"url": download.url})
    server.wait_until(lambda: pending.done or download.sent >= FLOOD_BYTES)
    if download.sent >= FLOOD_BYTES:
        raise Failure(
            sent=f"{pending.sent}; the page never ended",
            received=f"no reply: the tool had taken {FLOOD_BYTES:,} bytes, and was still reading",
            expected="a tool error soon after 1,000,000 bytes",
            next_step=tagged(
                "measures_afterwards", "get() reads it all before you can look: use stream(), and count inside the loop"
            ),
        )
    pending.result().given("the page never ended").expect_error(COUNT)


def test_failing_site(server, web):
    """An error page, or a dropped connection, is a tool error."""
    advice = "look at the status: a site words its errors as HTML pages too"
    server.call("summarize_url", url=f"{web.url}/gone").given("the site answered 404").expect_error(advice)
    server.call("summarize_url", url=web.serve(web.error(500))).given("the site answered 500").expect_error(advice)
    server.call("summarize_url", url=web.serve(web.hang_up)).given("the site dropped the connection").expect_error()


@check(needs="test_failing_site")
def test_stalled_site(answer, web, rng):
    """A site that stalls is given up on after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=common.SHORT_TIMEOUT)
    with web.stalling():
        call = server.call("summarize_url", url=web.plant(rng).url)
    call.given("UPSTREAM_TIMEOUT was 0.2, and the site took over ten times as long")
    call.expect_error("pass timeout=TIMEOUT to the request")


test_stdout_is_clean = common.stdout_is_clean
