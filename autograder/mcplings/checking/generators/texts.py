"""Text that careless code mangles. Pass the groups of pieces that the task's words cover."""

import string
from collections.abc import Sequence
from random import Random

from mcplings.checking.choices import Generator, every, several

PUNCTUATION = tuple(string.punctuation)
LETTERS = ("é", "Ü", "ñ", "ж", "東京", "ก", "ش", "🌧")
"""Of two, three and four bytes in UTF-8."""
ESCAPES = ("%20", "%2F", "%s", "{0}", "&amp;", "<b>", "\\n", "\\1", "$HOME", ".*", "../", "--")
"""What a URL, a format, HTML, a regex or a shell would read as syntax."""
SPACES = (" ", "  ", "\t", "\n", "\r\n")
RARE = ("\x1f", "\x1e", "\x0c", "\x85", "\u2028", "\u00a0", "\ufeff", "e\u0301", "ß", "İ")
"""What `split`, `splitlines`, `strip`, normalising or a change of case treats in its own way."""
WIDE_SPACES = ("\u00a0", "\u2003", "\u3000")
"""White space beyond ASCII."""
ONE_LINE = (" ", *PUNCTUATION, *LETTERS, *ESCAPES)
ANY = (*ONE_LINE, *SPACES[1:], *RARE)
LOOK_EMPTY = ("0", "None", "null", "false", "[]")


def word(rng: Random, least: int = 3, most: int = 8) -> str:
    return "".join(several(rng, lambda rng: rng.choice(string.ascii_lowercase), least, most))


def words(rng: Random, least: int = 1, most: int = 5) -> str:
    return " ".join(several(rng, word, least, most))


def awkward(rng: Random, pieces: Sequence[str] = ONE_LINE, most: int = 4) -> str:
    """It begins and ends with a letter, and no two pieces touch."""
    return _between_letters(rng, several(rng, lambda rng: rng.choice(pieces), 1, most))


def with_each(pieces: Sequence[str] = ONE_LINE) -> Generator[str]:
    """For `always`: one text that holds every piece, and shrinks to the piece at fault."""
    return lambda rng: _between_letters(rng, every(rng, pieces))


def _between_letters(rng: Random, pieces: list[str]) -> str:
    return word(rng) + "".join(f"{piece}x" for piece in pieces)


def blank(rng: Random) -> str:
    """Empty, or only white space."""
    return "".join(several(rng, lambda rng: rng.choice(SPACES), 0, 3))


def of_length(rng: Random, length: int, letters: Sequence[str] = (*"abcdefgh", "é", "東", "🌧")) -> str:
    """Exactly so many characters, and more bytes. It has no period, so a cut in the wrong place shows."""
    return "".join(Random(rng.randint(0, 10**9)).choices(letters, k=length))


def lengthy(word: str, length: int = 20_000) -> str:
    """A sentence of a little over this length, from the word to its capitals, which changes if it is cut or tidied."""
    return f"{word} Goes  on{', and on' * (length // 8)}, to {word.upper()}."


def any_case(rng: Random, text: str) -> str:
    """The same ASCII letters, in any case."""
    mixed = "".join(letter.upper() if place % 2 else letter.lower() for place, letter in enumerate(text))
    return rng.choice([text, text.upper(), text.lower(), text.title(), mixed])


def with_other_digits(text: str) -> list[str]:
    """For each digit, the text with that one in another script, which `\\d`, `isdigit` and `int` all accept."""
    zeros = (0x0660, 0xFF10, 0x0966)
    return [
        text[:place] + chr(zeros[place % len(zeros)] + int(digit)) + text[place + 1 :]
        for place, digit in enumerate(text)
        if digit in string.digits
    ]


def near(rng: Random, text: str) -> str:
    """Another text, which a test by prefix, suffix or `in` takes for this one."""
    more = word(rng, 1, 3)
    return rng.choice([text + more, more + text, text[:-1] or more, text[1:] or more, f"{text} {more}"])
