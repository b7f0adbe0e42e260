"""One answer to grade, as a value that holds all it needs, and the graders that take such jobs on one machine."""

import functools
import hashlib
import json
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from mcplings.base.errors import GraderFault
from mcplings.batch.submission import class_grader
from mcplings.course.catalog import PACKAGE
from mcplings.grading.grader import Grader
from mcplings.grading.packed import Packed
from mcplings.processes.deadline import patience
from mcplings.verdict.report import CheckResult

ENGINE = ("checking", "client", "grading", "processes", "review", "runner", "sandbox", "standins")
Verdict = tuple[CheckResult, ...]


@functools.cache
def engine_digest() -> str:
    """Changes with anything in the kit that could change a verdict."""
    digest = hashlib.sha256(version("fastmcp").encode())
    for path in sorted(path for name in ENGINE for path in (PACKAGE / name).rglob("*.py")):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


@dataclass(frozen=True)
class Job:
    checks: Packed
    source: str
    seed: int
    sandbox: bool

    @property
    def key(self) -> str:
        """Jobs with one key have one verdict."""
        facts = engine_digest(), patience(), self.checks.digest, self.checks.names, self.source, self.seed, self.sandbox
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Job], Future[Verdict]]
    threads: int

    @property
    def width(self) -> int:
        """How many jobs to keep on their way. The rest stay on disk, so a large class needs no more memory."""
        return max(64, 4 * self.threads) if self.threads else 0


def serial_pool(grader: Grader) -> Pool:
    """Grades each job as it is submitted, with a grader that outlasts the batch."""

    def submit(job: Job) -> Future[Verdict]:
        future: Future[Verdict] = Future()
        try:
            future.set_result(grader.run(job.checks, job.source, job.seed))
        except GraderFault as fault:
            future.set_exception(fault)
        return future

    return Pool(submit, 0)


class Graders:
    """Lends a warm grader to each thread that brings a job."""

    def __init__(self, sandbox: bool, hide: Sequence[Path] = ()) -> None:
        self._make = functools.partial(class_grader, sandbox, hide)
        self._all = [self._make()]  # Says at once if there is no sandbox here. A grader starts only when it is used.
        self._idle: queue.LifoQueue[Grader] = queue.LifoQueue()
        self._idle.put(self._all[0])

    def warm_up(self) -> None:
        with self._lend() as grader:
            grader.warm_up()

    def grade(self, job: Job) -> Verdict:
        with self._lend() as grader:
            return grader.run(job.checks, job.source, job.seed)

    @contextmanager
    def _lend(self) -> Iterator[Grader]:
        try:
            grader = self._idle.get_nowait()
        except queue.Empty:
            self._all.append(grader := self._make())
        try:
            yield grader
        finally:
            self._idle.put(grader)

    def interrupt(self) -> None:
        for grader in self._all:
            grader.interrupt()

    def close(self) -> None:
        """End those that are idle."""
        while not self._idle.empty():
            self._all.remove(grader := self._idle.get())
            grader.close()


@contextmanager
def local_pool(jobs: int, sandbox: bool, hide: Sequence[Path]) -> Iterator[Pool]:
    with closing(Graders(sandbox, hide)) as graders, ThreadPoolExecutor(jobs) as threads:
        threads.submit(graders.warm_up)  # While the caller plans. If it fails, so will the first job, and say why.
        try:
            yield Pool(lambda job: threads.submit(graders.grade, job), jobs)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            graders.interrupt()
