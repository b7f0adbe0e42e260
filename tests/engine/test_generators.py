"""Each generator's input means what it says, as judged by the program or library that really reads such input."""

import json
import shlex
from itertools import islice
from random import Random
from urllib.parse import urljoin, urlsplit

import httpx
import pytest
from mcplings.checking import faults, nested, numbers, paths, replies, shell, texts, urls
from mcplings.checking.choices import Choices, simpler


def samples(generator):
    """Fresh values, and some of those that shrinking would try."""
    for seed in range(60):
        choices = Choices(Random(seed))
        yield (value := generator(choices))
        assert generator(Choices(tuple(choices.made))) == value
        yield from (generator(Choices(step)) for step in islice(simpler(tuple(choices.made)), 0, 40, 8))


def test_paths_lead_where_they_say(tmp_path):
    root = tmp_path.resolve() / "work"
    links = paths.lay_out(root) and paths.lay_out(root)
    for generator in (paths.inside, paths.outside):
        for path in samples(lambda rng, generator=generator: generator(rng, links)):
            assert (root / path.text(root)).resolve() == path.target(root)
            assert path.target(root).is_relative_to(root) == path.is_inside == (generator is paths.inside)


def test_urls_are_on_the_host_that_they_say():
    host = "docs.site.example"
    for generator in (urls.on_host, urls.lookalike):
        for url in samples(lambda rng, generator=generator: generator(rng, host)):
            assert urlsplit(url.text).hostname.removesuffix(".") == url.host
            assert (url.host == host) == (generator is urls.on_host)
    for location, meant in samples(lambda rng: urls.redirect(rng, host)):
        assert urljoin(f"https://{host}/from/here", location) == meant


def test_a_shell_line_holds_its_words():
    def command(rng):
        return shell.Command(["echo", shell.argument(rng), texts.awkward(rng)])

    for line in samples(lambda rng: shell.line(rng, command, operators=[" ; "])):
        assert shlex.split(line.text) == [word for each in line.commands for word in (";", *each.words)][1:]


def test_json_is_the_same_when_reordered_and_not_when_changed():
    for data, other in samples(lambda rng: (made := nested.an_object(rng), nested.changed(rng, made))):
        assert nested.reordered(data) == data != other
    assert json.dumps(nested.reordered([{"a": {"b": 1, "c": 2}}])) == '[{"a": {"c": 2, "b": 1}}]'


def test_texts_numbers_and_replies():
    assert all(number % 1 for number in samples(numbers.fraction))
    assert all(len(text) == 50 for text in samples(lambda rng: texts.of_length(rng, 50)))
    assert "yes" not in samples(lambda rng: texts.near(rng, "yes"))
    assert all(piece in texts.with_each(texts.ANY)(Random(1)) for piece in texts.ANY)
    assert all(len(text.split()) == 99 for text in samples(lambda rng: replies.prose(rng, 99)))
    for text in samples(lambda rng: replies.json_in_prose(rng, {"a": "é", "b": {}})):
        assert json.loads(text[text.index("{") : text.rindex("}") + 1]) == {"a": "é", "b": {}}


def test_each_fault_is_what_a_client_meets(services):
    url = f"{services.wttr.url}/Oslo?format=j1"
    errors = {
        faults.DROPS[:2]: httpx.RemoteProtocolError,
        faults.DROPS[2:]: httpx.ReadError,
        faults.STALLS: httpx.ReadTimeout,
        faults.NOT_JSON: ValueError,
    }
    with httpx.Client(trust_env=False) as client:
        for group, error in errors.items():
            for fault in group:
                with fault.at(services.wttr), pytest.raises(error):
                    client.get(url, timeout=0.1 if group == faults.STALLS else 30).json()
        with faults.Fault(520, "good").at(services.wttr):
            reply = client.get(url)
    assert reply.status_code == 520 and "nearest_area" in reply.json()
