"""No SDK: the card and the three methods as plain JSON, and a synchronous agent on a thread."""

import asyncio
import json
import os
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fastmcp import Client
from openai import OpenAI

PORT = int(os.environ["PORT"])
CARD = {
    "name": "By hand",
    "description": "Weather and news.",
    "version": "0.1",
    "supportedInterfaces": [
        {"url": f"http://localhost:{PORT}/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
    ],
    "capabilities": {},
    "defaultInputModes": ["application/json", "text/plain"],
    "defaultOutputModes": ["text/plain"],
    "skills": [{"id": name, "name": name, "description": name, "tags": [name]} for name in ("search", "weather")],
}
llm, tasks = OpenAI(), {}


async def use(route):
    async with Client(os.environ["MCP_URL"]) as client:
        return (await client.call_tool_mcp(route["tool"], route["params"])).content[0].text


def say(text):
    messages = [{"role": "user", "content": text}]
    return llm.chat.completions.create(model=os.environ["OPENAI_MODEL"], messages=messages).choices[0].message.content


def end(task, state, reason):
    message = {"messageId": str(uuid.uuid4()), "role": "ROLE_AGENT", "parts": [{"text": reason}]}
    task["status"] = {"state": f"TASK_STATE_{state}", "message": message}


def work(task, question):
    if not question.strip() or len(question) > 2000:
        return end(task, "REJECTED", "Too little text, or too much.")
    try:
        answer = say(question)
        if answer.startswith("{"):
            answer = say(f"{question}\n{asyncio.run(use(json.loads(answer)))}")
    except Exception:
        return end(task, "FAILED", "Something went wrong.")
    task["artifacts"] = [{"artifactId": "1", "parts": [{"text": "Here you are."}, {"text": answer}]}]
    end(task, "COMPLETED", "Done.")


class Handler(BaseHTTPRequestHandler):
    def reply(self, value, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        self.reply(CARD)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        params = request["params"]
        if "Origin" in self.headers:
            return self.reply({}, 403)
        if request["method"] == "SendMessage":
            task = {"id": str(uuid.uuid4()), "contextId": "1", "status": {"state": "TASK_STATE_WORKING"}}
            tasks[task["id"]], result = task, {"task": task}
            question = "".join(part.get("text", "") for part in params["message"]["parts"])
            worker = threading.Thread(target=work, args=(task, question))
            worker.start()
            if not params.get("configuration", {}).get("returnImmediately"):
                worker.join()
        else:
            result = tasks[params["id"]]
        self.reply({"jsonrpc": "2.0", "id": request["id"], "result": result})


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
