"""The stand-ins for wttr.in and Serper keep the real services' contracts, oddities included."""

import httpx
import pytest


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for part in (value.values() if isinstance(value, dict) else value) for leaf in leaves(part)]
    return [value]


def test_a_weather_report_is_three_days_of_strings(services):
    report = httpx.get(f"{services.wttr.url}/S%C3%A3o+Paulo?format=j1").json()
    assert report["nearest_area"][0]["areaName"] == [{"value": "São Paulo"}]
    assert [len(day["hourly"]) for day in report["weather"]] == [8, 8, 8]
    assert {type(leaf) for leaf in leaves(report)} == {str}


def test_an_unknown_place_is_a_500_in_plain_text(services):
    response = httpx.get(f"{services.wttr.url}/Atlantis?format=j1")
    assert (response.status_code, response.text) == (500, "location not found: location not found")


def test_without_a_format_the_weather_is_not_json(services):
    assert httpx.get(f"{services.wttr.url}/Oslo").text.startswith("Weather report: Oslo")


def test_a_stall_ends_with_its_block(services):
    url = f"{services.wttr.url}/Oslo?format=j1"
    with services.wttr.stalling(), pytest.raises(httpx.ReadTimeout):
        httpx.get(url, timeout=httpx.Timeout(60, read=0.05))
    assert httpx.get(url, timeout=60).status_code == 200


@pytest.mark.parametrize("headers", [{}, {"X-API-KEY": "wrong"}])
def test_search_refuses_without_the_key(services, headers):
    response = httpx.post(f"{services.serper.url}/search", json={"q": "MCP"}, headers=headers)
    assert (response.status_code, response.json()["statusCode"]) == (403, 403)


def test_search_honours_num_and_wants_a_query(services):
    def search(**body):
        headers = {"x-api-key": services.env["SERPER_API_KEY"]}
        return httpx.post(f"{services.serper.url}/search", json=body, headers=headers)

    hits = search(q="Model Context Protocol", num=3).json()["organic"]
    assert [("snippet" in hit, hit["position"]) for hit in hits] == [(True, 1), (True, 2), (False, 3)]
    assert search(num=3).status_code == 400
