"""URLs on a host, and URLs that only look as if they were. They are text to judge: nothing connects to them."""

from dataclasses import dataclass
from random import Random

from mcplings.checking.choices import Generator, several
from mcplings.checking.generators import texts

TAILS = ("", "/", "?q=1", "#top", "?next=http://other.example/", "/@name", "?to=a@b.example", "/a%2Fb%20c", "/A;b=1")
"""What may follow a path, and changes nothing about the host."""
OTHER_HOSTS = (
    *("{other}", "{word}.{host}", "{word}{host}", "{host}.{other}", "{host}{word}", "{undotted}", "{parent}"),
    *("www.{host}", "{other}/{host}", "{other}?{host}", "{other}#{host}", "{other}/@{host}", "{other}#@{host}"),
    *("{host}@{other}", "{host}:443@{other}"),
)
USERS = ("user@", "user:secret@", ":secret@")
OTHER_SCHEMES = ("http", "ftp", "file", "ws", "httpss")
"""Other than https."""
UNPARSABLE = ("", "https://", "https:///path", "https://[", "https://[::1/", "not a url")


@dataclass(frozen=True)
class Url:
    text: str
    host: str
    """In small letters, with no dot at the end."""


def path(rng: Random) -> str:
    return "".join(f"/{part}" for part in several(rng, texts.word, 0, 3)) + rng.choice(TAILS)


def on_host(rng: Random, host: str, scheme: str = "https", user: str = "") -> Url:
    """The host is in any letter case, and may end in a dot."""
    return Url(f"{scheme}://{user}{texts.any_case(rng, host)}{rng.choice(['', '.'])}{path(rng)}", host)


def lookalike(rng: Random, host: str) -> Url:
    """An https URL on another host. `host` needs a dot in it."""
    return rng.choice(each_lookalike(host))(rng)


def each_lookalike(host: str) -> list[Generator[Url]]:
    """For `always`."""

    def by(form: str) -> Generator[Url]:
        def make(rng: Random) -> Url:
            word = texts.word(rng)
            other = f"not-{word}.example"
            parts = {"undotted": host.replace(".", "-", 1), "parent": host.partition(".")[2]}
            written = form.format(host=host, word=word, other=other, **parts)
            is_only_a_host = not set(form) & set("/?#@")
            return Url(f"https://{written}{path(rng)}", written if is_only_a_host else other)

        return make

    return [by(form) for form in OTHER_HOSTS]


def redirect(rng: Random, host: str) -> tuple[str, str]:
    """A Location, and the URL that it means, when it comes from https://HOST/from/here."""
    word = texts.word(rng)
    ways = {
        f"https://{host}/{word}": f"/{word}",
        f"/{word}": f"/{word}",
        word: f"/from/{word}",
        f"../{word}": f"/{word}",
        f"//{host}/{word}": f"/{word}",
        f"?page={word}": f"/from/here?page={word}",
    }
    location = rng.choice(list(ways))
    return location, f"https://{host}{ways[location]}"
