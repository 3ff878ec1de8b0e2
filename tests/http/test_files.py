"""The server hands out its own static files and no others."""

import tempfile
from pathlib import Path

import pytest

from bertdemo.paths import BUNDLED_MODEL
from bertdemo.ui.resources import PLOTLY


def test_plotly_comes_from_this_server(http):
    assert http.get("/bertdemo/plotly.min.js").content == PLOTLY.read_bytes()


@pytest.mark.parametrize("route", ["file=", "file/", "proxy="])
def test_no_file_is_served(route, caller):
    with tempfile.NamedTemporaryFile(suffix=".txt") as temporary:
        for file in (Path("app.py"), BUNDLED_MODEL / "config.json", temporary.name):
            assert caller.http.get(f"/gradio_api/{route}{file}").status_code == 403


@pytest.mark.parametrize("path", ["/app.py", "/assets/model/config.json", "/bertdemo/cli.py"])
def test_the_app_folder_is_not_a_web_folder(path, caller):
    assert caller.http.get(path).status_code == 404


@pytest.mark.parametrize("route", ["upload", "process_recording", "run-history/connect"])
def test_nothing_is_uploaded(route, caller):
    response = caller.http.post(f"/gradio_api/{route}", files={"files": ("notes.txt", b"hello")})
    assert (response.status_code, response.text) == (403, "This app serves and accepts no files.")
