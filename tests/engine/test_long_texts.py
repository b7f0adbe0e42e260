"""What a failure shows of a text that is too long for it."""

import re
from random import Random

import pytest
from mcplings.base.text import shorten
from mcplings.checking import texts


def test_filler_takes_one_line():
    shown = shorten(texts.lengthy("Fog"))
    assert shown == "Fog Goes  on, and on, and … (19,973 more characters) … and on, and on, to FOG."


@pytest.mark.parametrize("seed", range(20))
def test_what_is_shown_and_what_is_counted_make_the_whole(seed):
    rng = Random(seed)
    text = "".join(texts.word(rng, 1, 9) * rng.choice([1, 3, 200]) for _ in range(9)) + texts.of_length(rng, 800)
    text = text[:: rng.choice([1, -1])]
    head, count, tail = re.fullmatch(r"(.+) … \(([\d,]+) more characters\) … (.+)", shorten(text)).groups()
    assert text.startswith(head) and text.endswith(tail)
    assert len(head) + len(tail) == len(text) - int(count.replace(",", "")) <= 700


def test_a_text_is_never_made_longer():
    text = texts.of_length(Random(0), 705)
    assert shorten(text) == text
