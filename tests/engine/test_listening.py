"""An answer that listens on HTTP gets a port of its own, and a clear failure when it misbehaves."""

import socket
from contextlib import closing

import pytest
from mcplings.checking import Answer, Failure, listening
from mcplings.runner.launcher import SpawnLauncher

SERVER = """\
import os, socket
listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
while True:
    connection, _ = listener.accept()
    connection.recv(9999)
    {}
    connection.close()
"""


@pytest.fixture
def start(tmp_path):
    answers, launcher = [], SpawnLauncher()

    def start(line):
        answers.append(Answer("web", SERVER.format(line), tmp_path, launcher, {}))
        return listening.listen(answers[0], {})

    yield start
    answers[0].stop()
    launcher.close()


def test_a_port_that_was_taken_meanwhile_is_replaced_and_gets_no_request(start, monkeypatch):
    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        taken_ports, free_port = [taken.getsockname()[1]], listening.free_port
        monkeypatch.setattr(listening, "free_port", lambda: taken_ports.pop() if taken_ports else free_port())
        site = start(r'connection.sendall(b"HTTP/1.0 200 OK\r\n\r\nmine")')
        assert site.send("GET", "/").text == "mine"
        taken.setblocking(False)
        with pytest.raises(BlockingIOError):
            taken.accept()


@pytest.mark.parametrize(
    ("line", "words"), [("1 / 0", "crashed with ZeroDivisionError"), ('connection.sendall(b"hi")', "no HTTP response")]
)
def test_a_broken_server_is_the_answers_failure(start, line, words):
    with pytest.raises(Failure, match=words):
        start(line).send("GET", "/")
