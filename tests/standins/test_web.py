from random import Random

import httpx
import pytest
from mcplings.standins.web import FLOOD_BYTES, Web


@pytest.fixture
def web():
    with Web() as running:
        yield running


@pytest.fixture(scope="module")
def http():
    with httpx.Client(trust_env=False, timeout=None) as client:
        yield client


def test_a_planted_page_keeps_its_text_as_text(web, http):
    page = web.plant(Random(1), "<b>Zürich</b>", charset="iso-8859-1")
    response = http.get(page.url)
    assert b"<p>&lt;b&gt;Z\xfcrich&lt;/b&gt;</p>" in response.content
    assert all(word in response.text for word in (page.title, page.script, page.style, "Zürich"))


def test_redirects_and_files(web, http):
    url = web.redirect(web.file(b"%PDF", "application/pdf"), status=301)
    assert http.get(url).status_code == 301
    response = http.get(url, follow_redirects=True)
    assert (response.content, response.headers["Content-Type"]) == (b"%PDF", "application/pdf")


def test_reset_forgets_what_was_planted(web, http):
    page = web.plant(Random(1))
    web.reset()
    assert http.get(page.url).status_code == 404
    assert "Kerala" in http.get(f"{web.url}/monsoon").text


@pytest.mark.parametrize("declared", [True, False])
def test_a_huge_page_has_exactly_its_size(web, http, declared):
    download = web.huge(200_001, declared)
    response = http.get(download.url)
    assert len(response.content) == download.sent == 200_001
    assert ("Content-Length" in response.headers) == declared


def test_an_endless_page_outlasts_its_flood_and_ends_at_reset(web, http):
    with http.stream("GET", web.endless().url) as response:
        chunks, size = response.iter_raw(), 0
        while size <= FLOOD_BYTES:
            size += len(next(chunks))
        web.reset()
        assert not b"".join(chunks).strip()
