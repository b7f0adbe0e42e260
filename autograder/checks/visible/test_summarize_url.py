"""summarize_url: the checks that students get."""

from mcplings.checking import ARTICLES, check, common, show, tagged

WORDS = 50
READ = "parse with BeautifulSoup, take the title out, put a space round each of BLOCKS, and use get_text().split()"

test_starts = common.starts
test_has_tool = common.has_tool("summarize_url", "url")


def expect_summary(call, url, title, paragraphs, next_step=READ):
    found = call.expect_object("url", "title", "summary", next_step=next_step)
    wanted = {"url": url, "title": title, "summary": " ".join(" ".join(paragraphs).split()[:WORDS])}
    for key, right in wanted.items():
        advice = (
            tagged("gives_the_first_address", "return str(response.url), where the redirects ended")
            if key == "url"
            else next_step
        )
        call.expect(found[key] == right, f"{key}: {show(right)}", advice, f"{key}: {show(found[key])}")


@check(gate=True, weight=0, visible=True)
def test_example(server, web):
    """It gives the title and the words of an article."""
    url, (title, *paragraphs) = f"{web.url}/monsoon", ARTICLES["/monsoon"]
    expect_summary(server.call("summarize_url", url=url), url, title, paragraphs)
