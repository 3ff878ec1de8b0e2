"""The examples and figures in the README and docs/api.md hold."""

import json
import os
import re
import subprocess

import pytest

from bertdemo.text import limits
from bertdemo.ui.api import ENDPOINTS, MOST_WEIGHTS
from bertdemo.ui.gate import MOST_WAITING, QUICK_CHARACTERS
from bertdemo.ui.server import MOST_REQUEST_BYTES
from tests.serving import ROOT, serving

API = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def examples():
    """The page's code blocks in one language, aimed at a running server."""
    with serving() as server:
        page = API.replace("http://127.0.0.1:7860", server.url)
        yield lambda language: re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)


def test_the_python_examples_run(examples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "False")
    code, names = "\n".join(examples("python")), {}
    exec(code, names)
    assert all(f"bert.{name}(" in code for name in ENDPOINTS)
    assert len(names["filled"].masks[0].candidates) == 3
    assert names["result"]["text"] == names["answer"].text
    assert {file.name for file in tmp_path.iterdir()} == {"masks.html", "attention.html"}
    assert "Type [MASK]" in capsys.readouterr().out


def test_the_curl_examples_run(examples, bundled):
    direct, queued = (
        subprocess.check_output(["bash", "-ec", example], env=os.environ | {"no_proxy": "*"}, text=True, timeout=60)
        for example in examples("sh")
    )
    [mask] = json.loads(direct)["data"][0]["masks"]
    expected = bundled.fill_mask("Owls hunt at [MASK].", 3).masks[0].candidates
    assert [each["token"] for each in mask["candidates"]] == [each.token for each in expected]
    [result] = json.loads(queued.partition("event: complete\ndata: ")[2])
    assert result["label"] == bundled.sentiment("What a good film.").label


def test_the_stated_limits_are_the_real_ones(bundled):
    shape = bundled.network.config.shape
    stated = [
        f"a text | {limits.MAX_CHARACTERS:,} characters",
        f"{bundled.max_tokens} tokens for the bundled one",
        f"a question | {limits.MAX_QUESTION_TOKENS} tokens",
        f"{limits.MAX_PASSAGE_CHARACTERS:,} characters and {limits.MAX_PASSAGE_TOKENS:,} tokens",
        f"masks in a text | {limits.MAX_MASKS} |",
        f"1 to {limits.MAX_CANDIDATES} |",
        f"{MOST_WEIGHTS:,} weights, or {int((MOST_WEIGHTS / shape.layers / shape.attention_heads) ** 0.5)} tokens",
        f"over {MOST_REQUEST_BYTES >> 20} MiB",
        f"{MOST_WAITING} requests are already waiting",
        f"over {QUICK_CHARACTERS:,} characters",
    ]
    assert [phrase for phrase in stated if phrase not in API] == []


def test_ci_runs_the_test_command_of_the_readme():
    _, test_command = re.findall("```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[:2]
    assert (ROOT / ".ci" / "run").read_text().endswith(test_command)
