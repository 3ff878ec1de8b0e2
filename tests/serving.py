"""Run the real server in a subprocess, for the tests that talk to it."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOST = "127.0.0.1"
START_SECONDS = 120
STOP_SECONDS = 10


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen
    log_file: Path

    def log(self):
        return self.log_file.read_text(encoding="utf-8", errors="replace")


def free_port():
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return listener.getsockname()[1]


def serving(*cli_arguments, env=None):
    """Yield a running `bertdemo serve`. `env` is added to this process's environment."""
    return running("-m", "bertdemo", "serve", *cli_arguments, env=env)


@contextmanager
def running(*python_arguments, env=None):
    port = free_port()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GRADIO_")}
    with tempfile.TemporaryDirectory() as folder:
        log_file = Path(folder) / "server.log"
        with log_file.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-u", *map(str, python_arguments)],
                cwd=ROOT,
                env=inherited | {"GRADIO_SERVER_PORT": str(port)} | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        server = Server(f"http://{HOST}:{port}", process, log_file)
        try:
            _wait_until_ready(server, port)
            yield server
        finally:
            _stop(process)


def _wait_until_ready(server, port):
    deadline = time.monotonic() + START_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        connection = HTTPConnection(HOST, port, timeout=START_SECONDS)
        with suppress(ConnectionError):
            connection.request("GET", "/")
            status = connection.getresponse().status
            connection.close()
            if status == 200:
                return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{server.log()}")


def _stop(process):
    process.terminate()
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
