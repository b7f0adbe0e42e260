"""The program being graded, and the ways that a check can start it."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcplings.base.errors import UsageError
from mcplings.checking.diagnosis import explain, reached_outside
from mcplings.checking.failure import Failure, Observation, tagged
from mcplings.checking.replay import Calls
from mcplings.checking.server import Noise, Server
from mcplings.client.protocol import Mode
from mcplings.client.session import Handler
from mcplings.client.stdio import StdioSession
from mcplings.course.folders import files_in, is_folder, named_folder
from mcplings.runner.launcher import Launcher, Program
from mcplings.runner.process import Process

# No stand-in is slow unless a check makes it so, and a busy machine must not trip a right answer's timeout.
GENEROUS_TIMEOUT = "60"


@dataclass
class Finished(Observation):
    """A program that ran to its end."""

    sent: str
    status: int | None
    stdout: str
    stderr: str
    crash: Failure | None
    """The diagnosis, if an exception ended it."""
    printed: str = ""

    @property
    def summary(self) -> str:
        return f"exit status {self.status}, and on stdout: {self.stdout or '(nothing)'}"

    def failure(self, expected: str, next_step: str, received: str | None = None) -> Failure:
        failure = self.crash or super().failure(expected, next_step, received)
        failure.printed = self.printed
        return failure


class Answer:
    """Everything that the program may touch lies under `folder`."""

    def __init__(self, name: str, source: str, folder: Path, launcher: Launcher, env: Mapping[str, str]) -> None:
        self.name = name
        self.folder = folder
        self.workspace = folder / "workspace"
        self.workspace.mkdir()
        (folder / ".env").touch()  # load_dotenv() searches upwards, and must not find the learner's real keys.
        self.calls = Calls(folder)
        self._source = source
        self._launcher = launcher
        self._env = {**env, "UPSTREAM_TIMEOUT": GENEROUS_TIMEOUT, "WORKSPACE_ROOT": str(self.workspace)}
        # Nothing here speaks TLS, and httpx would load every root certificate for each request: 50 ms a time.
        self._env["SSL_CERT_DIR"] = str(folder)
        self._numbers = itertools.count(1)
        self._processes: list[Process] = []
        self._servers: list[Server] = []
        self._noise: list[Noise] = []
        self._shared: Server | None = None
        self.lasting: list[Process] = []
        """Processes that outlast a check, as the shared server does."""

    @property
    def is_folder(self) -> bool:
        return is_folder(self._source)

    @property
    def starts_cheaply(self) -> bool:
        """Whether one more process at once costs little."""
        return self._launcher.forks

    @property
    def files(self) -> dict[str, bytes]:
        """By path. A plain answer has one, ID.py."""
        if named := named_folder(self._source):
            raise Failure(
                received=f"a cell that names the folder {named}, without its files",
                expected="the files of your project",
                next_step=tagged(
                    "no_files", "run the cell and save the notebook, or hand it in with `mcplings submit`"
                ),
            )
        try:
            return (
                files_in(self._source) if self.is_folder else {f"{self.name}.py": self._source.encode(errors="replace")}
            )
        except UsageError as error:
            raise Failure(received=str(error), expected="a folder's files", next_step="fix that `file:` line") from None

    def new_folder(self) -> Path:
        # Of one width, since checks look for a path in a text, and "folder 1" would be found in "folder 10".
        folder = self.folder / f"folder {next(self._numbers):04}"
        folder.mkdir()
        return folder

    def launch(
        self,
        args: Sequence[str] = (),
        env: Mapping[str, str | None] | None = None,
        files: Mapping[str, str | bytes] | None = None,
        main: str | None = None,
        cwd_files: Mapping[str, str] | None = None,
    ) -> tuple[Program, Process]:
        """Start it from an unrelated folder. None in `env` unsets a variable; `files` go beside the program.

        `main` is a program of the check's, to start in place of the answer. `cwd_files` go in that unrelated folder."""
        home, cwd, source = self.new_folder(), self.new_folder(), main or self._source
        script = "mcplings_check.py" if main else f"{self.name}.py"
        _write(home, {script: source, **(files or {})})
        _write(cwd, cwd_files or {})
        variables = {name: value for name, value in {**self._env, **(env or {})}.items() if value is not None}
        program = Program(home / script, cwd, source, tuple(args), variables)
        self._processes.append(Process(self._launcher.start(program), own_lines=main is None))
        return program, self._processes[-1]

    def serve(self, handlers: Mapping[str, Handler] | None = None, era: Mode | None = None, **launch: Any) -> Server:
        """A server of this check's own. `handlers` answer what it asks of its host, by method name."""
        program, process = self.launch(**launch)
        self._servers.append(Server(program, StdioSession(process, handlers), era, self.calls, self._noise))
        return self._servers[-1]

    def shared(self, **options: Any) -> Server:
        """The server that the checks of one exercise share. It is started again if one of them ended it."""
        if self._shared is None or not self._shared.process.alive:
            self._shared = self.serve(**options)
        return self._shared

    def close_servers(self) -> None:
        """Hang up on the shared one too, and keep what any wrote on stdout."""
        if self._shared:
            self._shared.close()
        self._keep_noise(besides=[])

    def take_noise(self, other: "Answer") -> None:
        """What its servers wrote on stdout counts as ours, which is where a later check looks."""
        self._noise += other._noise

    def _keep_noise(self, besides: Sequence[Process]) -> None:
        for server in [each for each in self._servers if each.process not in besides]:
            self._servers.remove(server)
            if server.process.alive and server.process.last_line("stdout"):
                server.session.handlers.clear()  # Their check is over.
                with suppress(Failure):
                    server.close()  # A buffered print comes out only now.
            self._noise += server.noise

    def run(
        self,
        sent: str,
        stdin: str = "",
        idle_seconds: float | None = None,
        meanwhile: Callable[[Process], object] = lambda process: None,
        **launch: Any,
    ) -> Finished:
        """Run a program that is not a server to its end. `sent` tells the learner what it was given.

        `meanwhile` can watch it and write to it, before its stdin is closed."""
        program, process = self.launch(**launch)
        process.send(stdin)
        meanwhile(process)
        if trouble := process.finish(idle_seconds):
            raise explain(trouble, process, program.source, sent, "the program ends by itself")
        if outside := reached_outside(process, program.source, sent):
            raise outside
        crashed = process.last_note("syntax", "crash")
        crash = explain("ended", process, program.source, sent, "the program runs to its end") if crashed else None
        printed = process.printed(kinds=("own stderr",))
        return Finished(sent, process.status, "\n".join(process.lines), process.stderr, crash, printed)

    @property
    def running(self) -> list[Process]:
        return [process for process in self._processes if process.alive]

    @contextmanager
    def stopping_new(self) -> Iterator[None]:
        """What the block starts ends with it, apart from what checks share."""
        before = list(self._processes)
        try:
            yield
        finally:
            self.stop(keep_shared=True, keep=before)

    def stop(self, keep_shared: bool = False, keep: Sequence[Process] = ()) -> None:
        shared = [self._shared.process] if self._shared else []
        kept = list(dict.fromkeys([*keep, *shared, *self.lasting])) if keep_shared else []
        if keep_shared:
            self._keep_noise(besides=kept)
        for process in self._processes:
            if process not in kept:
                (process.release if keep_shared else process.stop)()
        self._processes = kept


def _write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode(errors="replace") if isinstance(text, str) else text)
