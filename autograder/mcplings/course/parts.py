"""The parts that a course's lessons fall into, and the routes through them, read from course/parts.toml."""

import tomllib
from dataclasses import dataclass, field

from mcplings.base.errors import UsageError
from mcplings.course.answers import read_text
from mcplings.course.catalog import MAX_MANIFEST_BYTES, Course, Lesson


@dataclass(frozen=True)
class Part:
    title: str
    about: str = ""
    first: str = ""
    """Its lessons' ids sort at or after this."""
    lessons: list[Lesson] = field(default_factory=list)


@dataclass(frozen=True)
class Route:
    title: str
    about: str
    hours: int
    lessons: list[Lesson]


def routes_of(course: Course) -> list[Route]:
    """Those whose lessons the course has."""
    path = course.root / "course" / "parts.toml"
    if not path.exists():
        return []
    numbered = {lesson.id.partition("_")[0].lstrip("0"): lesson for lesson in course.lessons}
    try:
        return [
            Route(entry["title"], entry["about"], entry["hours"], [numbered[str(each)] for each in entry["lessons"]])
            for entry in tomllib.loads(read_text(path, MAX_MANIFEST_BYTES)).get("route", [])
            if all(str(each) in numbered for each in entry["lessons"])
        ]
    except (tomllib.TOMLDecodeError, KeyError, TypeError) as error:
        raise UsageError(f"{path} must give each [[route]] its title, about, hours and lessons ({error}).") from None


def parts_of(course: Course) -> list[Part]:
    """Those that have lessons. A course that declares none is one part."""
    path = course.root / "course" / "parts.toml"
    parts = [Part("Lessons")]
    if path.exists():
        try:
            declared = tomllib.loads(read_text(path, MAX_MANIFEST_BYTES))["part"]
            for number, entry in enumerate(declared, 1):
                parts.append(Part(f"Part {number}: {entry['title']}", entry.get("about", ""), str(entry["first"])))
        except (tomllib.TOMLDecodeError, KeyError, TypeError) as error:
            raise UsageError(f"{path} must list each [[part]] with its title and first lesson ({error}).") from None
    for lesson in course.lessons:
        next(part for part in reversed(parts) if part.first <= lesson.id).lessons.append(lesson)
    return [part for part in parts if part.lessons]
