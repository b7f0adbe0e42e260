"""The parts that a course's lessons fall into, read from course/parts.toml."""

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
