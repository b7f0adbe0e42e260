"""Compares the answers to one exercise, without comparing each with each."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from mcplings.similarity.fingerprints import fingerprints, hashes_of

LEAST_SHARE = 0.8
LEAST_WITH_REFERENCE, LEAST_WITH_CLASSMATE = 30, 45
"""Answers with fewer fingerprints in common may be alike by nature. Among many classmates, some surely are."""
HOLDERS = 20
"""Of the answers that have one fingerprint, only so many are put forward by it."""
CANDIDATES = 8
SHOWN = 5
REFERENCE = "reference"


@dataclass(frozen=True)
class Match:
    student: str | None
    """None for the reference answer."""
    share: float
    """Of the shorter answer's fingerprints, those that the other has too."""

    def to_json(self) -> dict[str, object]:
        return {"to": self.student or REFERENCE, "share": self.share}


class Comparison:
    def __init__(self, reference: str, given: Iterable[str]) -> None:
        """`given` is code that anyone may use, such as the starter."""
        self.given = frozenset(value for source in given for value, _ in hashes_of(source))
        self.reference = reference
        self.compared = 0
        self._reference = fingerprints(reference, self.given)
        self._own_references: dict[str, frozenset[int]] = {}
        self._students: dict[frozenset[int], list[str]] = defaultdict(list)

    def add(self, student: str, source: str, own_reference: str | None = None) -> None:
        """Where each student has their own task, each has their own reference answer."""
        if own_reference is not None:
            self._own_references[student] = fingerprints(own_reference, self.given)
        if len(prints := fingerprints(source, self.given)) >= LEAST_WITH_REFERENCE:
            self._students[prints].append(student)

    def matches(self) -> dict[str, list[Match]]:
        """For each student who has any: the reference first, and then the closest classmates."""
        groups = sorted(self._students, key=lambda prints: min(self._students[prints]))
        holders: dict[int, list[int]] = defaultdict(list)
        for number, prints in enumerate(groups):
            for value in prints:
                if len(holders[value]) < HOLDERS:
                    holders[value].append(number)
        close: dict[int, dict[int, float]] = {
            number: {number: 1.0} if len(prints) >= LEAST_WITH_CLASSMATE else {} for number, prints in enumerate(groups)
        }
        for number, prints in enumerate(groups):
            votes = Counter(other for value in sorted(prints) for other in holders[value] if other != number)
            for other, _ in votes.most_common(CANDIDATES):
                if other not in close[number] and (share := self._share(prints, groups[other], LEAST_WITH_CLASSMATE)):
                    close[number][other] = close[other][number] = share

        found = {}
        for number, prints in enumerate(groups):
            with_common = self._share(prints, self._reference, LEAST_WITH_REFERENCE)
            nearest = sorted(close[number].items(), key=lambda pair: -pair[1])[: SHOWN + 1]
            others = [
                Match(name, share) for at, share in nearest for name in sorted(self._students[groups[at]])[: SHOWN + 1]
            ]
            for student in self._students[prints]:
                own = self._own_references.get(student)
                share = with_common if own is None else self._share(prints, own, LEAST_WITH_REFERENCE)
                public = [Match(None, share)] if share else []
                found[student] = public + [match for match in others if match.student != student][:SHOWN]
        return {student: matches for student, matches in found.items() if matches}

    def shared_lines(self, source: str, other: str) -> set[int]:
        theirs = {value for value, _ in hashes_of(other)} - self.given
        return {line for value, line in hashes_of(source) if value in theirs}

    def _share(self, one: frozenset[int], other: frozenset[int], least: int) -> float:
        self.compared += 1
        shared = len(one & other)
        share = shared / min(len(one), len(other)) if shared >= least else 0
        return round(share, 2) if share >= LEAST_SHARE else 0
