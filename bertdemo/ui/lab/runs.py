"""Visitors' training runs and the models that they leave. Each is reached only through its visitor."""

import io
import json
import os
import secrets
import subprocess
import sys
import time
import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock, Thread
from typing import Any

from bertdemo.errors import InputError
from bertdemo.model.checkpoint import open_model
from bertdemo.tasks.bert import Bert
from bertdemo.ui.lab.worker import Order

MOST_RUNNING = 2
MOST_KEPT = 60
RUN_SECONDS = (30, 60, 120)
_GRACE_SECONDS = 30
_IDLE_SECONDS = 2 * 3600  # for a visitor whose leaving was never noticed

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class Run:
    def __init__(self, order: Order, earlier: "Run | None") -> None:
        self.order, self.seen_at, self.running, self.failed = order, time.monotonic(), True, False
        self.snapshots: list[dict[str, Any]] = []
        # The last model stays until a new one is whole.
        self.model: Bert | None = earlier.model if earlier else None
        self.archive: bytes = earlier.archive if earlier else b""
        self._folder = TemporaryDirectory(prefix="bertdemo-")
        self.process = subprocess.Popen(
            [sys.executable, "-m", "bertdemo.ui.lab.worker", self._folder.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[3],
            env=os.environ | _ONE_THREAD | {"CUDA_VISIBLE_DEVICES": ""},
        )
        self._stopping = Event()
        Thread(target=self._instruct, daemon=True).start()
        Thread(target=self._follow, daemon=True).start()

    def stop(self) -> None:
        """Ask the worker to save what it has."""
        self._stopping.set()

    def _instruct(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as orders:
            orders.write(json.dumps(asdict(self.order)).encode() + b"\n")
            orders.flush()
            self._stopping.wait(self.order.seconds + _GRACE_SECONDS)
        try:
            self.process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()

    def _follow(self) -> None:
        assert self.process.stdout
        try:
            with self._folder as folder, self.process.stdout as lines:
                for line in lines:
                    self.snapshots.append(json.loads(line))
                self.process.wait()
                self._collect(Path(folder))
        except (InputError, ValueError, OSError):
            self.failed = True
        finally:
            self.stop()
            self.running = False

    def _collect(self, folder: Path) -> None:
        model = Bert(*open_model(folder), name=secrets.token_hex(8))
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for file in folder.iterdir():
                archive.write(file, f"my-bert/{file.name}")
        self.model, self.archive = model, packed.getvalue()


class Runs:
    def __init__(self) -> None:
        self._runs: dict[str, Run] = {}
        self._lock = Lock()

    def of(self, visitor: str) -> Run | None:
        if run := self._runs.get(visitor):
            run.seen_at = time.monotonic()
        return run

    def model(self, visitor: str) -> Bert | None:
        run = self.of(visitor)
        return run.model if run else None

    def start(self, visitor: str, order: Order) -> None:
        with self._lock:
            self._runs = {key: run for key, run in self._runs.items() if time.monotonic() - run.seen_at < _IDLE_SECONDS}
            earlier = self._runs.get(visitor)
            if earlier and earlier.running:
                return
            if sum(run.running for run in self._runs.values()) >= MOST_RUNNING:
                raise InputError(
                    "{count} runs are going, which is the limit. Try again in a minute.", count=MOST_RUNNING
                )
            if not earlier and len(self._runs) >= MOST_KEPT:
                raise InputError(
                    "The server holds {count} visitors' models, which is the limit. Try again later.", count=MOST_KEPT
                )
            self._runs[visitor] = Run(order, earlier)

    def forget(self, visitor: str) -> None:
        with self._lock:
            if run := self._runs.pop(visitor, None):
                run.process.kill()
