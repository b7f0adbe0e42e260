"""Makes a Backend a stdio server: `python relay_server.py PORT` passes each line on to it, and its reply back.

It is copied beside the answer and started by it, so it needs only the standard library. It first reports its
environment, and it dies when the Backend drops a connection.
"""

import json
import os
import socket
import sys


def post(body):
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as connection:
        connection.sendall(b"POST /mcp HTTP/1.0\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))
        if not (reply := connection.makefile("rb").read()):
            sys.exit(1)
    return reply.partition(b"\r\n\r\n")[2]


post(json.dumps({"jsonrpc": "2.0", "method": "started", "params": dict(os.environ)}).encode())
for line in sys.stdin.buffer:
    if reply := post(line):
        sys.stdout.buffer.write(reply + b"\n")
        sys.stdout.buffer.flush()
