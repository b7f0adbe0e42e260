"""The mutants of a reference answer, made by mutmut's operators, and the record of those that do no harm.

mutmut's own runner leaves decorated functions alone, which is every tool, so we apply its operators ourselves.
"""

import difflib
import hashlib
from collections.abc import Iterator, MutableMapping
from dataclasses import dataclass

import libcst as cst
import libcst.matchers as m
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators

from mcplings.authoring.proof import evidence
from mcplings.authoring.source import read_toml
from mcplings.base.errors import GraderFault, UsageError
from mcplings.course.catalog import Exercise
from mcplings.course.folders import as_text, files_in, is_folder
from mcplings.grading.grader import Grader

# "string.wrap" already changes every string.
OPERATORS = [
    (kind, mutate) for kind, name, mutate in mutation_operators if name not in ("string.lower", "string.upper")
]
SENTENCE = m.SimpleString(value=m.MatchRegex(r"(?s).*?\w+,? \w+,? \w+.*"))
SEED = 4711


@dataclass(frozen=True)
class Mutant:
    source: str
    before: str
    after: str

    @property
    def name(self) -> str:
        """The changed code, which stays the same when lines elsewhere move."""
        return self.after or f"without {self.before}"


def outcomes(
    grader: Grader, exercise: Exercise, caught: MutableMapping[str, bool]
) -> Iterator[tuple[Mutant, str, GraderFault | None]]:
    """Whether each mutant is caught, harmless or missed. One that breaks the grader is missed, and comes with the
    fault. Those in `caught` are not graded again, and the new ones are added to it."""
    if not grader.grade(exercise, exercise.solution, SEED).passed:
        raise UsageError(f"The solution of {exercise.id} does not pass. `mcplings prove {exercise.id}` says why.")
    excused = harmless(exercise)
    for mutant in mutants_of(exercise):
        key = hashlib.sha256(mutant.source.encode()).hexdigest()
        try:
            if key in caught or not grader.grade(exercise, mutant.source, SEED).passed:
                caught[key] = True
        except GraderFault as fault:
            yield mutant, "missed", fault
        else:
            yield mutant, "caught" if key in caught else "harmless" if mutant.name in excused else "missed", None


def mutants_of(exercise: Exercise) -> list[Mutant]:
    """Of the lines that the learner writes, which are those that the starter lacks."""
    solution = exercise.solution
    if not is_folder(solution):
        return [_mutant(solution, source) for source in _mutated(exercise.starter, solution)]
    files, given = files_in(solution), files_in(exercise.starter)
    return [
        _mutant(as_text(files), as_text(files | {name: source.encode()}))
        for name in files
        if name.endswith(".py") and not name.startswith("tests/")
        for source in _mutated(given.get(name, b"").decode(), files[name].decode())
    ]


def _mutated(starter: str, solution: str) -> list[str]:
    written = {number + 1 for _, new in _differences(starter, solution) for number in new}
    wrapper = MetadataWrapper(cst.parse_module(solution))
    places, module = wrapper.resolve(PositionProvider), wrapper.module
    sources = [
        cst.ensure_type(module.deep_replace(node, changed), cst.Module).code
        for node in _nodes(module)
        for kind, mutate in OPERATORS
        if isinstance(node, kind) and node in places and places[node].start.line in written
        for changed in mutate(node)
    ]
    return [source for source in dict.fromkeys(sources) if source != solution]


def _nodes(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """All but wording, which is never graded: sentences, and what an exception is raised with."""
    if not m.matches(node, SENTENCE | m.Raise()):
        yield node
        for child in node.children:
            yield from _nodes(child)


def _differences(old: str, new: str) -> list[tuple[range, range]]:
    matcher = difflib.SequenceMatcher(a=old.splitlines(), b=new.splitlines(), autojunk=False)
    return [(range(a, b), range(c, d)) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]


def _mutant(solution: str, source: str) -> Mutant:
    changes = _differences(solution, source)
    before, after = (
        " ".join(text.splitlines()[number].strip() for change in changes for number in change[side])
        for side, text in enumerate([solution, source])
    )
    return Mutant(source, before, after)


def harmless(exercise: Exercise) -> set[str]:
    """The names of the mutants that still do all that the task states. Each group of them has its reason."""
    path = evidence(exercise) / "harmless.toml"
    groups = read_toml(path).unwrap().get("group", []) if path.exists() else []
    if not all(isinstance(group, dict) and group.get("why") and "mutants" in group for group in groups):
        raise UsageError(f"Each [[group]] of {path} needs its `why` and its `mutants`.")
    return {name for group in groups for name in group["mutants"]}


def hasty_grader() -> Grader:
    """One failure settles a mutant, and many of them hang."""
    return Grader({"PYTEST_ADDOPTS": "--exitfirst", "MCPLINGS_PATIENCE": "0.4"})
