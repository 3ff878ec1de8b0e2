"""The real Hub client, against a small stand-in for the Hub on loopback."""

import hashlib
import json
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import huggingface_hub
import pytest

import bertdemo
from bertdemo.errors import SetupError
from bertdemo.model import hub
from bertdemo.tasks.bert import Bert

REPO = "school/tiny-bert"


@pytest.fixture
def served(tiny_folder, tmp_path, monkeypatch):
    state = SimpleNamespace(
        files={path.name: path.read_bytes() for path in tiny_folder.iterdir()}, asked=[], coded=True
    )

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rsplit("/", 1)[1]
            state.asked.append(name)
            known = self.path.startswith(f"/{REPO}/")
            body = state.files.get(name, b"") if known else b""
            self.send_response(200 if body else 404 if known else 401)
            if not body and state.coded:
                self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        download = partial(huggingface_hub.hf_hub_download, endpoint=endpoint, token=False)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", partial(huggingface_hub.hf_hub_url, endpoint=endpoint))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True)
        yield state
        server.shutdown()


@pytest.mark.parametrize("coded", [True, False], ids=["the Hub", "a mirror without error codes"])
def test_a_model_downloads_once_with_progress_and_never_its_code(served, tiny, coded):
    served.coded = coded
    served.files |= {"pytorch_model.bin": b"pickle", "modeling.py": b"code"}
    progress = []
    bert = Bert.open(REPO, progress.append)
    assert bert.sentiment("Good.") == tiny.sentiment("Good.")
    assert progress[-1] == 1
    assert not {"pytorch_model.bin", "modeling.py"} & set(served.asked)
    served.asked.clear()
    assert bertdemo.load(REPO).folder == bert.folder
    assert served.asked == []


def test_the_size_is_known_before_downloading(served):
    assert hub.download_size(REPO) == len(served.files["model.safetensors"])
    assert hub.cached_folder(REPO) is None


def test_weights_cached_without_a_tokenizer_are_completed(served):
    hub.download(REPO, ("model.safetensors",))
    assert bertdemo.load(REPO).attention("Owls").tokens == ["[CLS]", "owls", "[SEP]"]


@pytest.mark.parametrize("name", ["school/tiny-bret", "school/a--b"])
def test_a_wrong_name_says_so(served, name):
    with pytest.raises(SetupError, match=r"neither a folder here nor a public model on the Hub\. Check the name"):
        bertdemo.load(name)


def test_another_architecture_is_refused_before_its_weights_are_fetched(served):
    served.files["config.json"] = json.dumps({"model_type": "gpt2"}).encode()
    with pytest.raises(SetupError, match="not a standard BERT: its model_type is 'gpt2'"):
        bertdemo.load(REPO)
    assert set(served.asked) == {"config.json"}


def test_a_model_with_only_a_pickle_is_refused(served):
    served.files["pytorch_model.bin"] = served.files.pop("model.safetensors")
    with pytest.raises(SetupError, match=r"has no model\.safetensors\. Other formats can run code"):
        bertdemo.load(REPO)


def test_no_network_says_so(served, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(SetupError, match=r"the Hub cannot be reached\. Check the network"):
        bertdemo.load(REPO)
    assert served.asked == []
