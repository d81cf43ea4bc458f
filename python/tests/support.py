import contextlib
import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

ROOT = Path(__file__).parents[2]
CORTEX = [shutil.which("node"), str(ROOT / "dist/cli/main.js")]
FACT = "The staging database listens on port 6543."
QUESTION = "Which port does the staging database listen on?"
#: Keeps a busy machine from tripping the deadline of automatic recall.
PATIENT = {"timeout": 60}


def environment(home):
    """All that a test's processes see."""
    return {"PATH": "/usr/bin:/bin", "HOME": str(home), "CORTEX_HOME": str(home / "cortex"), "CORTEX_HTTP_PORT": "0"}


def run(*command, **options):
    options.setdefault("env", dict(os.environ))
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def git(*arguments):
    return run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments)


@contextlib.contextmanager
def stub_server(answer):
    """A loopback server that calls `answer(handler)`. Its `seen` lists each request's path and headers."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            seen.append((self.path, dict(self.headers)))
            with contextlib.suppress(ConnectionError):
                answer(self)

        do_POST = do_GET

        def reply(self, status, body, headers=()):
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = seen
        server.options = {"url": f"http://127.0.0.1:{server.server_port}", "token": "dummy"}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class ScriptedModel(GenericFakeChatModel):
    """LangChain's test model, which here also takes tools and keeps the requests."""

    requests: list

    def bind_tools(self, *args, **kwargs):
        return self

    def _generate(self, messages, *args, **kwargs):
        self.requests.append(messages)
        return super()._generate(messages, *args, **kwargs)

    @property
    def texts(self):
        return ["\n".join(message.text for message in request) for request in self.requests]


def scripted(*steps):
    """A step is an answer, or a tool's name and arguments."""
    messages = [
        step
        if isinstance(step, str)
        else AIMessage("", tool_calls=[{"name": step[0], "args": step[1], "id": f"c{at}"}])
        for at, step in enumerate(steps)
    ]
    return ScriptedModel(messages=iter(messages), requests=[])
