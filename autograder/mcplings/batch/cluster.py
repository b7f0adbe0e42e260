"""The same jobs on Dask distributed. A job carries its checks and its answer, so no disk is shared."""

import logging
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from mcplings.base.errors import GraderFault, UsageError
from mcplings.batch.jobs import Graders, Job, Pool, Verdict, engine_digest

try:
    import distributed
except ImportError:
    raise UsageError("--scheduler needs Dask: install mcplings with its extra `dask`.") from None

CONNECT_SECONDS = 30
WORKER_SECONDS = 120

_graders: dict[bool, Graders] = {}
"""On a Dask worker: its sandboxed graders, and its plain ones."""


@contextmanager
def cluster_pool(address: str, sandbox: bool) -> Iterator[Pool]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Its tracebacks would repeat our one line.
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise UsageError(f"The Dask scheduler at {address} has no workers.") from None
        executor = client.get_executor(pure=False)

        def submit(job: Job) -> Future[Verdict]:
            if client.status != "running":
                raise UsageError(f"The Dask scheduler at {address} has gone. Run the command again to resume.")
            return _with_our_errors(executor.submit(grade_on_worker, job, engine_digest()))

        yield Pool(submit, sum(client.nthreads().values()))
        with suppress(OSError):
            client.run(close_on_worker, on_error="ignore")


def _with_our_errors(theirs: Future[Verdict]) -> Future[Verdict]:
    ours: Future[Verdict] = Future()

    def pass_on(done: Future[Verdict]) -> None:
        if done.cancelled():
            ours.set_exception(UsageError("Dask cancelled the work. Run the command again to resume."))
        elif (error := done.exception()) is None:
            ours.set_result(done.result())
        elif isinstance(error, GraderFault | UsageError):
            ours.set_exception(error)
        else:
            ours.set_exception(GraderFault(f"Dask reported {type(error).__name__}: {error}"))

    theirs.add_done_callback(pass_on)
    return ours


def grade_on_worker(job: Job, engine: str) -> Verdict:
    if engine != engine_digest():
        address = distributed.get_worker().address
        raise UsageError(f"The Dask worker at {address} has another version of mcplings or of FastMCP than this one.")
    graders = _graders.get(job.sandbox) or _graders.setdefault(job.sandbox, Graders(job.sandbox))
    return graders.grade(job)


def close_on_worker() -> None:
    for graders in _graders.values():
        graders.close()
