"""What a program finds in the sandbox. Each greedy one here stops by itself, should a cap fail."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import textwrap
import venv
from pathlib import Path

import psutil
import pytest
from mcplings.base.errors import UsageError
from mcplings.batch.submission import class_grader
from mcplings.course.catalog import KIT, PACKAGE
from mcplings.grading.grader import ARCHIVES_KEPT
from mcplings.grading.packed import pack
from mcplings.sandbox import view
from support import PATIENT, need_program

CHECKS = {
    "run": """
        def test_run(answer):
            done = answer.run("nothing")
            assert False, done.stdout + done.stderr[-400:]
        """,
    "wait": f"""
        def test_wait(answer):
            import time
            answer.launch()
            time.sleep({PATIENT})
        """,
    "again": """
        def test_again(answer):
            answer.run("nothing")
            answer.run("nothing")
        """,
    "overlap": """
        def test_overlap(answer):
            for _ in range(10):
                started = [answer.launch()[1] for _ in range(15)]
                assert [(each.finish(), each.status) for each in started] == [(None, 7)] * 15
        """,
    "follow": """
        def test_follow(answer):
            answer.run("nothing")
            assert False, repr([path.name for path in (answer.workspace / "link").rglob("*.py")])
        """,
}
SEARCH = """
import subprocess
names = ["lesson.toml", "wrong.toml", "weather_search.py", "sums.py", "test_follow.py", "planted.txt", "wttr.py"]
wanted = " -o ".join(f"-name {name}" for name in names)
find = f"find / ( -path /proc -o -name __pycache__ ) -prune -o ( {wanted} ) -print"
print(subprocess.run(find.split(), capture_output=True, text=True).stdout.split())
"""


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checks") / "01_probe"
    folder.mkdir()
    for name, text in CHECKS.items():
        (folder / f"test_{name}.py").write_text(textwrap.dedent(text), encoding="utf-8")
    return {name: pack([folder / f"test_{name}.py"]) for name in CHECKS}


@pytest.fixture
def verdict(sandboxed, checks):
    def verdict(program, check="run"):
        (result,) = sandboxed.run(checks[check], textwrap.dedent(program), seed=1)
        return result

    return verdict


@pytest.fixture
def output(verdict):
    return lambda program, check="run": verdict(program, check).parts["Expected"]


def test_no_check_solution_or_file_of_the_teachers_is_in_view(output, tmp_path):
    (tmp_path / "planted.txt").touch()
    assert output(SEARCH) == "[]"


def test_nor_when_the_kit_is_installed_with_its_solutions_and_a_course_lies_beside_it(checks, tmp_path):
    need_program("bwrap")
    venv.create(tmp_path / "env", symlinks=True)
    packages = next((tmp_path / "env").glob("lib/python*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    shutil.copytree(PACKAGE, packages / "mcplings")
    for part in ("solutions", "servers", "autograder/checks"):
        shutil.copytree(KIT / part, packages / "mcplings/kit" / part)
    for name in ("course", "shown"):
        (tmp_path / "env/lib" / name).mkdir()
        (tmp_path / "env/lib" / name / "planted.txt").touch()
    script = """if True:
        import json, pathlib, sys
        from mcplings.batch.submission import class_grader
        from mcplings.course.catalog import KIT
        from mcplings.grading.packed import Packed
        checks, program = json.load(sys.stdin)
        with class_grader(True, hide=[pathlib.Path(sys.prefix, "lib/course")]) as grader:
            print(KIT, grader.run(Packed(**checks), program, 1)[0].parts["Expected"], sep="\\n")
        """
    request = json.dumps([vars(checks["run"]), SEARCH])
    done = subprocess.run([tmp_path / "env/bin/python", "-c", script], input=request, capture_output=True, text=True)
    kit, found = done.stdout.splitlines() or [done.stderr]
    assert Path(kit) == packages / "mcplings/kit"
    assert {Path(path).parent.name for path in json.loads(found.replace("'", '"'))} == {"shown"}


def test_it_has_no_way_to_the_worker_or_to_more_rights(output):
    program = """
        import ctypes, os, re
        def works(action):
            try:
                action()
            except OSError:
                return False
            return True
        libc = ctypes.CDLL(None)
        others = {}
        while "sleep" not in others:
            pids = [name for name in os.listdir("/proc") if name.isdigit() and int(name) != os.getpid()]
            others = {open(f"/proc/{pid}/comm").read().strip(): pid for pid in pids}
        print(sorted(others), len(pids))
        print(re.search(r"CapPrm:\\s*0*(.)", open("/proc/self/status").read())[1])
        print(any(works(lambda: os.listdir(f"/proc/{pid}/root")) for pid in pids))
        print(works(lambda: os.memfd_create("uncounted")))
        print([folder for folder in ("/", "/etc", "/dev", "/private", os.path.dirname(os.__file__))
               if os.access(folder, os.W_OK)])
        print(end="", flush=True)
        if os.fork() == 0:  # A process with threads cannot have a user namespace in any case.
            print(libc.umount2(b"/private", 2), libc.unshare(0x10000000), flush=True)
            os._exit(0)
        os.wait()
        held = [f"/proc/self/fd/{number}" for number in os.listdir("/proc/self/fd")]
        print([os.readlink(path)[:4] for path in held if os.path.exists(path)])
        """
    lines = output(program).splitlines()
    assert lines == ["['sh', 'sleep'] 2", "0", "False", "False", "[]", "-1 -1", str(["pipe"] * 4)]


def test_a_link_that_a_check_follows_does_not_lead_to_the_checks(output):
    program = 'import os; os.symlink("/private/checks", os.environ["WORKSPACE_ROOT"] + "/link")'
    assert output(program, "follow") == "[]"


def test_the_machines_loopback_is_out_of_reach(output):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        program = f"""
            import socket
            socket.socket().connect_ex({listener.getsockname()})
            print([name for _, name in socket.if_nameindex() if "tun" not in name and "sit" not in name])
            """
        assert output(program) == "['lo']"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_an_honest_program_can_listen_start_children_and_run_git(output):
    need_program("git")
    program = """
        import getpass, multiprocessing, os, socket, subprocess, sys, urllib.request
        listener = socket.create_server(("localhost", 0))
        child = f"import socket; socket.create_connection({listener.getsockname()}).send(b'child')"
        subprocess.run([sys.executable, "-c", child], check=True)
        multiprocessing.Lock()
        open("/tmp/server.log", "w").close()
        git = "git init -q . && git -c user.name=a -c user.email=a@b.test commit -q --allow-empty -m first"
        log = subprocess.check_output(git + " && git log --format=%s", shell=True, stderr=subprocess.DEVNULL)
        weather = urllib.request.urlopen(os.environ["WTTR_URL"] + "/Mumbai?format=j1")
        print(listener.accept()[0].recv(9), log, weather.status, getpass.getuser())
        """
    assert output(program) == r"b'child' b'first\n' 200 student"


def test_nothing_is_left_for_the_next_answer(output, sandboxed):
    before = psutil.Process(sandboxed.warm_up().pid).children(recursive=True)
    leave = """
        import json, os, subprocess
        for folder in ("/tmp", "/dev/shm", os.path.expanduser("~")):
            os.mkdir(folder + "/left")
            os.chmod(folder + "/left", 0)
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run("sleep 200 &", shell=True, start_new_session=True, **quiet)
        json.left = True
        print("done")
        """
    look = """
        import json, os
        print([os.path.exists(each + "/left") for each in ("/tmp", "/dev/shm", os.path.expanduser("~"))])
        print(hasattr(json, "left"))
        """
    assert output(leave) == "done"
    after = psutil.Process(sandboxed.warm_up().pid).children(recursive=True)
    assert "sleep" not in [process.name() for process in set(after) - set(before)]
    assert output(look) == "[False, False, False]\nFalse"


def test_a_program_may_end_just_as_another_is_started(verdict):
    assert verdict("raise SystemExit(7)", "overlap").status == "passed"


def test_an_orphan_is_reaped_when_it_ends(output):
    program = """
        import os, subprocess, time
        orphan = int(subprocess.run("sleep 0.1 & echo $!", shell=True, capture_output=True).stdout)
        while os.path.exists(f"/proc/{orphan}"):
            time.sleep(0.01)
        print("gone")
        """
    assert output(program) == "gone"


def test_a_program_that_wrecks_its_folder_fails_and_is_no_fault_of_the_graders(verdict):
    program = 'import os, shutil; shutil.rmtree(os.path.dirname(os.environ["WORKSPACE_ROOT"]))'
    assert "removed or locked" in verdict(program, "again").message
    deep = "import os\nfor _ in range(1500): os.mkdir('a'); os.chdir('a')"
    assert verdict(deep, "again").status == "passed"


GREEDY = {
    "memory": """
        import os, time
        os.fork(), os.fork()  # No one of the four passes the cap.
        held = b"x" * (240 << 20)
        time.sleep(100)
        """,
    "processes": """
        import os
        for _ in range(100):
            os.posix_spawn("/bin/sleep", ["sleep", "100"], {})
        """,
    "threads": """
        import os, threading, time
        for _ in range(230):
            threading.Thread(target=time.sleep, args=(100,), daemon=True).start()
        time.sleep(100)
        """,
    "disk": """
        for number in range(30):
            with open(f"/dev/shm/{number}" if number % 2 else str(number), "wb") as file:
                file.write(b"x" * (10 << 20))
        """,
}


@pytest.mark.parametrize("cap", GREEDY)
def test_passing_a_cap_fails_that_answer_by_name(verdict, output, cap):
    result = verdict(GREEDY[cap])
    assert (result.id, result.status) == (f"cap_on_{cap}", "failed")
    assert f"cap on {cap}" in result.message
    assert output("print('the next one runs')") == "the next one runs"


def test_the_kernel_backs_the_caps_and_a_program_can_use_most_of_each(output):
    program = """
        import os, resource
        held = b"x" * (600 << 20)
        open("file", "wb").write(memoryview(held)[: 100 << 20])
        [os.posix_spawn("/bin/true", ["true"], {}) for _ in range(50)]
        disk = os.statvfs(".")
        resource.setrlimit(resource.RLIMIT_NPROC, (10, resource.getrlimit(resource.RLIMIT_NPROC)[1]))
        try:
            os.posix_spawn("/bin/true", ["true"], {})
        except BlockingIOError:  # Root would be let through.
            print(resource.getrlimit(resource.RLIMIT_NPROC)[1], disk.f_blocks * disk.f_frsize >> 20)
        """
    assert output(program) == "256 160"


def test_memory_is_not_counted_twice_while_a_program_is_being_started(output):
    program = """
        import os
        held = b"x" * (500 << 20)
        slowly = [(os.POSIX_SPAWN_OPEN, 9, "/dev/null", os.O_RDONLY, 0)] * 2000
        for _ in range(200):
            os.waitpid(os.posix_spawn("/bin/true", ["true"], {}, file_actions=slowly), 0)
        print("done")
        """
    assert output(program) == "done"


def test_a_flood_of_output_is_named(verdict):
    assert "flood of output on stdout" in verdict("for _ in range(40): print('x' * 1_000_000)").message


def test_time_is_capped_and_the_teachers_environment_stays_outside(checks, monkeypatch):
    need_program("bwrap")
    monkeypatch.setenv("TEACHERS_KEY", "planted")
    monkeypatch.setenv("MCPLINGS_PATIENCE", "0.02")
    spin = "import time\nwhile time.process_time() < 20: pass\n"
    with class_grader(sandbox=True) as grader:
        assert "still computing" in grader.run(checks["run"], spin, 1)[0].message
        inside = psutil.Process(grader.warm_up().pid).children(recursive=True)
        assert inside and not any("TEACHERS_KEY" in process.environ() for process in inside)
        assert grader.run(checks["wait"], spin, 1)[0].id == "cap_on_time"
    assert not any(process.is_running() for process in inside)


def test_without_a_sandbox_it_says_why_and_names_the_way_round(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with pytest.raises(UsageError, match="bubblewrap is not installed.*--no-sandbox"):
        class_grader(sandbox=True)
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create a namespace' >&2; exit 1\n")
    os.chmod(tmp_path / "bwrap", 0o755)
    with pytest.raises(UsageError, match="No permissions to create a namespace.*--no-sandbox"):
        class_grader(sandbox=True).warm_up()


WATCH_A_LIBRARY = """
import pathlib, threading
from mcplings.sandbox import worker

(library := pathlib.Path("/tmp/library")).mkdir()
worker.seal()
misses = []

def watch():
    while not mounted.is_set():
        misses.append(not library.exists())

for _ in range(200):
    mounted, watcher = threading.Event(), threading.Thread(target=watch)
    watcher.start()
    with worker.new_scratch():
        mounted.set()
        watcher.join()
print(sum(misses), library.exists())
"""


def test_a_python_under_tmp_is_never_out_of_sight():
    """The fork server may still be importing from it when the first answer's scratch folder is mounted."""
    need_program("bwrap")
    command = view.command(view.find_bubblewrap(), [], "MODULE")
    at = command.index("MODULE")
    command[at - 1 : at + 1] = "-c", WATCH_A_LIBRARY
    watched = subprocess.run(command, env=view.environment(), capture_output=True, text=True)
    assert watched.stdout == "0 True\n", watched.stderr


@pytest.mark.parametrize("kind", ["sandboxed", "grader"])
def test_a_worker_keeps_only_the_checks_that_it_used_last(request, kind, tmp_path):
    """With a family, every student brings new ones."""
    grader = request.getfixturevalue(kind)

    def packed(name, expression):
        (file := tmp_path / name / "01_probe/test_it.py").parent.mkdir(parents=True)
        file.write_text(f"# {name}\nimport os\ndef test_it():\n    assert False, {expression}\n", encoding="utf-8")
        return pack([file])

    def said(checks):
        return grader.run(checks, "", seed=1)[0].parts["Expected"]

    shared, first = packed("shared", "__file__"), packed("first", "__file__")
    places = [said(shared), said(first)]
    for number in range(ARCHIVES_KEPT):
        said(packed(str(number), "1"))
        assert said(shared) == places[0]
    assert said(packed("look", f"list(map(os.path.exists, {places!r}))")) == "[True, False]"
    assert said(first) not in places
