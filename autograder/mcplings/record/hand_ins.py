"""Which of a student's hand-ins counts, whatever order they were collected in, and which seed grades it."""

import functools
import hmac
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from mcplings.record.facts import BY_TEACHER, Choice, Fact, Feedback, HandIn, every


def counted(facts: Sequence[Fact]) -> HandIn | None:
    """The latest that answers something, at the earliest time that those bytes were handed in.

    The teacher's choice holds until newer work comes in.
    """
    hand_ins = every(HandIn, facts)
    place = max((place for place, fact in enumerate(facts) if isinstance(fact, Choice)), default=None)
    if place is None:
        return _at_first_time(_pick(hand_ins), hand_ins)
    (choice,), earlier = every(Choice, [facts[place]]), {each.work for each in every(HandIn, facts[:place])}
    if choice.number is None:
        return _at_first_time(_pick([each for each in hand_ins if each.work not in earlier]), hand_ins)
    if (newest := _pick(hand_ins)) and newest.work not in earlier:
        return _at_first_time(newest, hand_ins)
    chosen = hand_ins[choice.number - 1]
    return chosen if chosen.time and chosen.origin == BY_TEACHER else _at_first_time(chosen, hand_ins)


def passed_over(facts: Sequence[Fact]) -> HandIn | None:
    """The student's last hand-in, if it answers nothing or cannot be read, and an earlier one counts in its place."""
    last, counts = newest(every(HandIn, facts)), counted(facts)
    return last if last and counts and last.work != counts.work and not is_usable(last) else None


def is_usable(hand_in: HandIn) -> bool:
    return not hand_in.error and not hand_in.blank


def newest(hand_ins: Sequence[HandIn]) -> HandIn | None:
    """Each piece of work is taken at its last appearance. Of two that nothing tells apart, the later to arrive wins."""
    works: dict[str, HandIn] = {}
    for hand_in in hand_ins:
        same = [hand_in, works.get(hand_in.work, hand_in)]
        named = next((each for each in same if each.lms), hand_in)
        works[hand_in.work] = replace(
            hand_in,
            time=max(times_of(hand_in.work, hand_ins), default=None),
            serial=max((each.serial for each in same if each.serial), default=None),
            seen=max(each.seen for each in same),
            lms=named.lms,
            prefix=named.prefix,
        )
    return functools.reduce(_later, works.values()) if works else None


def _pick(hand_ins: Sequence[HandIn]) -> HandIn | None:
    return newest([each for each in hand_ins if is_usable(each)] or hand_ins)


def _later(first: HandIn, second: HandIn) -> HandIn:
    if first.time and second.time and first.time != second.time:
        return first if first.time > second.time else second
    if first.serial and second.serial and first.serial != second.serial:
        return first if first.serial > second.serial else second
    return first if first.seen > second.seen else second


def _at_first_time(hand_in: HandIn | None, hand_ins: Sequence[HandIn]) -> HandIn | None:
    if hand_in is None:
        return None
    return replace(hand_in, time=min(times_of(hand_in.work, hand_ins), default=None))


def times_of(work: str, hand_ins: Sequence[HandIn]) -> list[datetime]:
    """Of Moodle's worksheets, only the last for the newest download: another may have been read in a wrong zone."""
    timed = [each for each in hand_ins if each.work == work and each.time]
    told = [each for each in timed if each.lms == "moodle" and not each.origin]
    last = max(reversed(told), key=lambda each: each.seen, default=None)
    return [each.time for each in timed if each.time and (each is last or each not in told)]


def seed_round(facts: Sequence[Fact], work: str) -> int:
    """Work meets no inputs that any student's feedback had shown by the time that it came in."""
    arrived = next(place for place, fact in enumerate(facts) if isinstance(fact, HandIn) and fact.work == work)
    return max((shown.round + 1 for shown in every(Feedback, facts[:arrived])), default=0)


def seed_of(class_seed: int, lesson: str, round: int) -> int:
    if not round:
        return class_seed
    digest = hmac.digest(str(class_seed).encode(), f"{lesson} {round}".encode(), "sha256")
    return int.from_bytes(digest[:6])  # A spreadsheet keeps 15 digits.
