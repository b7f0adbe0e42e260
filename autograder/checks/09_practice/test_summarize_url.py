"""summarize_url: the title and opening words of a web page, which may be anything at all."""

import gzip
from functools import partial
from html import escape
from itertools import cycle

from fallbacks import TIME_OUT, expect_no_fallback
from mcplings.checking import (
    FLOOD_BYTES,
    Failure,
    Reply,
    as_object,
    check,
    common,
    every,
    faults,
    for_all,
    html,
    several,
    shorten,
    show,
    tagged,
    texts,
)
from stalls import call_just_late
from visible import test_summarize_url as visible
from visible.test_summarize_url import READ, WORDS, expect_summary

MOST_BYTES = 1_000_000
MOST_REDIRECTS = 9
RARER_BLOCKS = ("pre", "blockquote", "h1", "h3", "h4", "h5", "h6", "article", "aside", "figcaption")
RARER_BLOCKS += ("footer", "header", "main", "nav", "section")
COUNT = tagged(
    "trusts_content_length", "count the bytes as they arrive, and stop past 1,000,000: Content-Length may be missing"
)
OPEN_HEAD = tagged(
    "drops_the_head",
    "take out the <title> and not the <head>, and read the whole page: "
    "with no </head>, html.parser puts all the rest inside <head>, and there may be no <body>",
)

test_starts = visible.test_starts
test_has_tool = visible.test_has_tool


def expect_page(call, page, next_step=READ):
    expect_summary(call, page.url, page.title, page.paragraphs, next_step)


test_example = visible.test_example


SEEN = (
    "<p>{}</p>",
    "<h1>{}</h1>",
    "<ul><li>{}</ul>",
    "<nav>{}</nav>",
    "<footer>{}</footer>",
    "{}<br>",
    "<table><tr><td>{}</table>",
    ' <a title="a > b" href="/x">{}</a> ',
    "<div>\t{}\r\n\n</div>",
    "<form><label>{}</label></form>",
    "<button>{}</button>",
    "<figure>{}</figure>",
    "<details open><summary>{}</summary></details>",
    '<address class="sidebar menu" aria-hidden="false">{}</address>',
)
UNSEEN = (
    "<script>if (a < b) {}()</script>",
    "<STYLE>\n.{} {{ top: 0 }}\n</STYLE>",
    "<!-- <b> {} -->",
    '<img src="{}.png">',
    '<script type="application/ld+json">"{}"</script>',
    '<script type="module">\n{}\n</script>',
)


ABOUT = (
    '<meta name="description" content="Unseen"><meta property="og:title" content="Unseen">'
    '<link rel="canonical" href="/monsoon">'
)


def blocks(rng):
    """Pieces of HTML, each with the words that a reader sees in it."""

    def block(rng):
        text = " ".join(several(rng, lambda rng: rng.choice([texts.word(rng), "a&b", "1<2", "-", "é,"]), 1, 12))
        layout = rng.choice(SEEN + UNSEEN)
        return (layout.format(escape(text)), text) if layout in SEEN else (layout.format("unseen"), "")

    return several(rng, block, 1, 12)


def each_block(rng):
    layouts = every(rng, SEEN + UNSEEN * 2)
    return [(layout.format(word := texts.word(rng)), word * (layout in SEEN)) for layout in layouts]


def many_words(rng):
    """They come after a long script, and are long themselves."""
    text = " ".join(f"{texts.word(rng)}-{number}" * 3 for number in range(WORDS + 5))
    return [
        (f"<script>{'let x; ' * 20_000}</script>", ""),
        ("<p>Rain &amp; &lt;wind&gt;\n  today: &amp;lt; &#233;</p>", "Rain & <wind> today: &lt; é"),
        (f"<p>{text}</p>", text),
    ]


@check(gate=True, weight=1)
def test_other_page(server, web, rng):
    """It gives the title and the words of another article."""
    page = web.plant(rng)
    expect_page(server.call("summarize_url", url=page.url), page)


@check(weight=2)
@for_all(body=blocks, always=[each_block, many_words], cases=1)
def test_any_page(server, web, rng, body):
    """The summary is the first 50 words that a reader sees, with no script or style."""
    title = f"Q&A: {texts.word(rng)} &amp; {'very-' * 80}long | Home"
    markup, said = "".join(f"{piece}\n" for piece, _ in body), [text for _, text in body]
    head = f'<head>{ABOUT}<title lang="en">{escape(title)}</title></head>'
    page = f"<html>{head}<body>{markup}<p>{escape(title)}</body></html>"
    url = web.file(page.encode(), "text/html; charset=utf-8")
    call = server.call("summarize_url", url=url).given(f"its body was {shorten(markup, 300)}")
    expect_summary(call, url, title, [*said, title])


def test_bare_page(server, web, rng):
    """A page with no title has the title None, and its paragraphs do not run together."""
    words = [f"w{rng.getrandbits(16):x}" for _ in range(3)]
    body = ABOUT + "<h1>{}</h1><p>{}</p><p>{}</p>".format(*words)
    url = web.file(body.encode(), "text/html")
    call = server.call("summarize_url", url=url).given(f"the page was just {body}")
    expect_summary(call, url, None, words, 'soup.title may be None; and put " " before and after each of BLOCKS')
    url = web.file(f"{ABOUT}<title>Empty</title><img alt=Unseen>".encode(), "text/html")
    call = server.call("summarize_url", url=url).given("the page had a title, and no word to see")
    expect_summary(call, url, "Empty", [], 'with no words, the summary is ""')


@check(weight=0, needs="test_bare_page")
def test_words(server, web, rng):
    """A block ends a word, and a tag such as <b> does not, even with no </head>."""
    one, two = texts.word(rng), texts.word(rng)
    joins = ("<b>{}</b>{}", '{}<a href="/x">{}</a>', "<span>{}</span><em>{}</em>", "<i><strong>{}</strong></i>{}")
    joins += ("<code>{}</code><sup>{}</sup>", "<mark>{}</mark><abbr>{}</abbr>")
    splits = ("{}<br>{}", "<div>{}</div>{}", "{}<h2>{}</h2>", "<ul><li>{}</li><li>{}</li></ul>", "<b>{}</b> <i>{}</i>")
    splits += ("<table><tr><td>{}</td><td>{}</td></tr></table>",)
    others = ("{}<hr>{}", "<dl><dt>{}</dt><dt>{}</dt></dl>", "<dl><dd>{}</dd><dd>{}</dd></dl>")
    others += ("<table><tr><th>{}</th><th>{}</th></tr></table>", *(f"<{tag}>{{}}</{tag}>{{}}" for tag in RARER_BLOCKS))
    splits += tuple(f"{{}}<{tag}>{{}}</{tag}>" for tag in ("p", "div", *RARER_BLOCKS))
    for start, layouts, said in (
        ("<title>Words</title>\n", joins, one + two),
        ("<html><head><title>Words</title><body>\n", splits, f"{one} {two}"),
        ("<head><title>Words</title>\n", others, f"{one} {two}"),
    ):
        body = start + "\n".join(layout.format(one, two) for layout in layouts)
        url = web.file(body.encode(), "text/html")
        call = server.call("summarize_url", url=url).given(f"the page was {body}")
        advice = 'put " " before and after each of BLOCKS, and call get_text() with no separator'
        if not call.is_error and as_object(call.data).get("summary") == "":
            advice = OPEN_HEAD
        expect_summary(call, url, "Words", [said] * len(layouts), advice)
    url = web.file(f"<title>Words</title><p>{one}{' ' * 120_000}{two}</p>".encode(), "text/html")
    call = server.call("summarize_url", url=url).given("the page had 120,000 spaces between its two words")
    advice = tagged("cuts_before_it_splits", "split() the whole text first, and then take 50 words")
    expect_summary(call, url, "Words", [one, two], advice)


def test_charset(server, web, rng):
    """A page is read in the charset that its Content-Type names."""
    for text, charset, header in (
        ("Zürich 東京", "utf-8", "text/html; charset=utf-8"),
        ("Rain: дождь", "iso-8859-5", "text/html; Charset=ISO-8859-5"),
        ("雪 です", "iso-2022-jp", "text/html; charset=iso-2022-jp"),  # Its bytes are valid UTF-8 too.
        ("雨 です", "shift_jis", 'text/html;charset="Shift_JIS"'),
    ):
        body = html(text, [text]).replace("<head>", '<head><meta charset="windows-1252">')
        url = web.file(body.encode(charset), header)
        call = server.call("summarize_url", url=url).given(
            f"its Content-Type was {header}, and its <meta> said otherwise"
        )
        advice = tagged("always_utf8", "give BeautifulSoup the bytes, and from_encoding=response.charset_encoding")
        expect_summary(call, url, text, [text], advice)
    page = html("Rain", ["Rain in 東京"]).encode()
    cut = page.index("京".encode()) + 1
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in (page[:cut], page[cut:], b""))
    headers = {"Content-Type": "text/html; charset=utf-8", "Transfer-Encoding": "chunked"}
    url = web.serve(Reply(200, b"", headers, [chunks]))
    call = server.call("summarize_url", url=url).given("the page came in two chunks, and the first ended inside 京")
    expect_summary(call, url, "Rain", ["Rain", "in", "東京"], "join the bytes before you decode them")


def test_redirects(server, web, rng):
    """Redirects are followed, and a loop of them is a tool error."""
    page = web.plant(rng)
    advice = tagged(
        "does_not_follow", "pass follow_redirects=True, and allow nine in a row: httpx follows none unless asked"
    )
    statuses = every(rng, faults.REDIRECTS)
    chain = (statuses * MOST_REDIRECTS)[:MOST_REDIRECTS]
    url = end = f"{page.url}?part={rng.randint(1, 99)}&utm_source=A+b"
    for status, cut in zip(chain, cycle((web.url, "", f"{web.url}/"))):
        url = web.redirect(url.removeprefix(cut), status)
    call = server.call("summarize_url", url=url).given(f"it redirected with {show(chain[::-1])}")
    expect_summary(call, end, page.title, page.paragraphs, advice)
    visits = iter([Reply(302, b"", {"Location": web.redirect("/members"), "Set-Cookie": "seen=1"})])
    inside = Reply.text(html("Members", ["Welcome"]), kind="text/html")
    url = web.serve(lambda _: next(visits, inside), "/members")
    call = server.call("summarize_url", url=url).given("it redirected to a page that led back, and then it answered")
    expect_summary(call, url, "Members", ["Welcome"], "count the redirects: a second visit to an address is no loop")
    call = server.call("summarize_url", url=web.redirect("/loop", path="/loop")).given("it redirected to itself")
    call.expect_error("httpx raises TooManyRedirects, which is an HTTPError: turn it into ToolError")


def test_not_html(server, web):
    """Whatever is not text/html is a tool error."""
    page, advice = html("Source", ["Code."]).encode(), 'cut the Content-Type at ";", and compare it in lower case'
    for kind in (
        "application/pdf",
        "text/plain",
        "application/xhtml+xml",
        "text/html-sandboxed",
        "text/plain; was=text/html",
        "",
    ):
        call = server.call("summarize_url", url=web.file(page, kind))
        call.given(f"its Content-Type was {show(kind)}").expect_error(advice)
    call = server.call("summarize_url", url=web.redirect(web.serve(Reply(200, page), "/index.html")))
    call.given("it had no Content-Type").expect_error(advice)
    call = server.call("summarize_url", url=web.file(page, kind := "Text/HTML ; charset=UTF-8"))
    call.given(f"its Content-Type was {kind}").expect_success(advice)


def test_only_the_web(answer, server, web, rng):
    """An address that is not http or https is a tool error."""
    secret = f"secret{rng.getrandbits(32):x}"
    path = answer.new_folder() / "private.html"
    path.write_text(html(secret, [secret]), encoding="utf-8")
    call = server.call("summarize_url", url=path.as_uri()).given("that is a file on the server's own disk")
    call.expect_error("refuse other schemes: urllib opens file: addresses, and httpx does not", without=[secret])
    call = server.call("summarize_url", url=web.redirect(path.as_uri())).given("it redirected to a file on the disk")
    call.expect_error("refuse other schemes after a redirect too", without=[secret])
    call = server.call("summarize_url", url=web.plant(rng).url.removeprefix("http://"))
    call.expect_error("refuse an address with no scheme, and do not guess one")


def words_at_the_end(size):
    return b"<script>" + b"</script><title>Late</title><p>Last words</p>".rjust(size - len("<script>"), b"z")


def zipped_if_accepted(size, request):
    body, headers = words_at_the_end(size), {"Content-Type": "text/html; charset=utf-8"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Reply(200, gzip.compress(body, 1), headers | {"Content-Encoding": "gzip"})
    return Reply(200, body, headers)


@check(weight=2)
def test_size_limit(server, web):
    """A page of 1,000,000 bytes is read, and a larger one is a tool error."""
    page, kind = words_at_the_end(MOST_BYTES), {"Content-Type": "text/html; charset=utf-8"}
    for how, reply in (
        ("with a Content-Length", Reply(200, page, kind)),
        ("without a Content-Length", Reply(200, b"", kind, [page])),
        ("once unzipped", partial(zipped_if_accepted, MOST_BYTES)),
    ):
        call = server.call("summarize_url", url=(url := web.serve(reply)))
        call.given(f"it had exactly 1,000,000 bytes {how}, and its words came last")
        expect_summary(call, url, "Late", ["Last words"], "allow the limit itself, and parse all of the page")
    for declared, how in ((True, "with"), (False, "without")):
        call = server.call("summarize_url", url=web.huge(MOST_BYTES + 1, declared).url)
        call.given(f"it had 1,000,001 bytes, {how} a Content-Length").expect_error(COUNT)
    wide = Reply(200, b"", {"Content-Type": "text/html; charset=utf-8"}, ["<p>東".encode() + "京".encode() * 333_332])
    call = server.call("summarize_url", url=web.serve(wide))
    call.given("it had 1,000,002 bytes, and a third as many characters").expect_error(COUNT)
    call = server.call("summarize_url", url=web.serve(partial(zipped_if_accepted, MOST_BYTES + 1)))
    call.given("it had 1,000,001 bytes once unzipped").expect_error(
        tagged("counts_zipped_bytes", "add up the chunks of iter_bytes(): a small download can unzip to a huge page")
    )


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


def test_failing_site(server, web, rng):
    """An error page, or a dropped connection, is a tool error."""
    advice = "look at the status: a site words its errors as HTML pages too"
    server.call("summarize_url", url=f"{web.url}/gone").given("the site answered 404").expect_error(advice)
    for status in (500, 400, rng.choice(faults.ERRORS)):
        call = server.call("summarize_url", url=web.redirect(web.serve(web.error(status))))
        call.given(f"after a redirect, the site answered {status}").expect_error(advice)
    server.call("summarize_url", url=web.serve(web.hang_up)).given("the site dropped the connection").expect_error()
    with faults.DROPS[1].at(web):
        call = server.call("summarize_url", url=web.plant(rng).url).given(f"the site {faults.DROPS[1]}")
    call.expect_error("a page that ends short of its Content-Length has failed: raise ToolError")
    server.call("summarize_url", url=(url := web.plant(rng).url))
    expect_no_fallback(server, web, "summarize_url", {"url": url})


@check(needs="test_failing_site", background=True)
def test_stalled_site(answer, web, rng):
    """A site that stalls is given up on after UPSTREAM_TIMEOUT."""
    server = answer.serve(env=common.SHORT_TIMEOUT)
    call = call_just_late(server, web, "summarize_url", lambda: {"url": web.plant(rng).url}, faults.STALLS[1])
    call.expect_error(TIME_OUT)
    call.expect_waited()


test_stdout_is_clean = common.stdout_is_clean
