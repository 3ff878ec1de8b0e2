"""Where the server listens, and what it says when it cannot start."""

import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest

from bertdemo.cli import main
from tests.serving import ROOT


def test_it_listens_on_loopback_only_and_on_the_port_in_the_environment(api_server):
    sockets = psutil.Process(api_server.process.pid).net_connections()
    listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", urlsplit(api_server.url).port)]


def test_a_busy_port_is_one_line(api_server, tiny_folder):
    port = str(urlsplit(api_server.url).port)
    ended = subprocess.run(
        [sys.executable, "-m", "bertdemo", "serve", "--model", tiny_folder],
        cwd=ROOT,
        env=os.environ | {"GRADIO_SERVER_PORT": port},
        capture_output=True,
        text=True,
        timeout=120,
    )
    [line] = (ended.stdout + ended.stderr).splitlines()
    assert ended.returncode == 1
    assert port in line and "--port" in line


@pytest.mark.parametrize("damage", [os.remove, lambda file: os.truncate(file, 1000)], ids=["missing", "truncated"])
def test_damaged_weights_are_one_line(damage, tiny_folder, tmp_path):
    folder = shutil.copytree(tiny_folder, tmp_path / "model")
    damage(folder / "model.safetensors")
    with pytest.raises(SystemExit) as stopped:
        main(["serve", "--model", str(folder)])
    [line] = stopped.value.code.splitlines()
    assert str(folder) in line and "safetensors" in line
