import time
from threading import Event

import pytest

from bertdemo.errors import InputError, SetupError
from bertdemo.model import hub
from bertdemo.ui import shelf
from bertdemo.ui.shelf import Loading, Shelf
from bertdemo.ui.visit import Site

PUBLISHED = ["bert-base-uncased", "bert-base-chinese", "bert-base-multilingual-cased"]


@pytest.fixture
def offline_site(monkeypatch, tiny_folder):
    monkeypatch.setattr(hub, "cached_folder", lambda _: None)
    monkeypatch.setattr(hub, "locate", lambda *_: tiny_folder)
    return Site(Shelf())


def loaded(models, key):
    for _ in range(1000):
        try:
            return models.get(key)
        except Loading:
            time.sleep(0.01)
    raise TimeoutError


def test_sizes_come_first_and_a_download_blocks_nobody(ask, offline_site, monkeypatch, tiny_folder):
    halfway, finish = Event(), Event()

    def slow_download(_source, on_progress):
        if on_progress:
            on_progress(0.5)
            halfway.set()
            finish.wait(30)
        return tiny_folder

    monkeypatch.setattr(hub, "locate", slow_download)
    assert "BERT-base, Chinese (412 MB download)" in ask("header", site=offline_site).texts("option")
    assert not halfway.is_set()
    ask("mask", {"model": "bert-base-chinese"}, site=offline_site)
    halfway.wait(30)
    assert ask("mask", {"model": "bert-base-chinese"}, site=offline_site).texts("notice") == [
        "Loading BERT-base, Chinese: 50%"
    ]
    assert ask("mask", visitor="another", site=offline_site).find("bar")
    finish.set()
    loaded(offline_site.shelf, "bert-base-chinese")
    assert "BERT-base, Chinese" in ask("header", site=offline_site).texts("option")


def test_a_failed_download_names_its_cause(offline_site, monkeypatch):
    def unreachable(*_):
        raise SetupError("/secret/folder")

    monkeypatch.setattr(hub, "locate", unreachable)
    with pytest.raises(InputError, match="cannot reach the Hugging Face Hub"):
        loaded(offline_site.shelf, PUBLISHED[0])


def test_memory_for_models_is_bounded(offline_site, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_LOADED_BYTES", 1)
    models = [loaded(offline_site.shelf, key) for key in PUBLISHED]
    assert offline_site.shelf.get(PUBLISHED[2]) is models[2]
    assert loaded(offline_site.shelf, PUBLISHED[0]) is not models[0]


def test_a_visitor_cannot_name_a_path_or_learn_one(ask, tiny_folder):
    for name in (str(tiny_folder), "google-bert/bert-base-cased", "~own"):
        assert "not on offer" in ask("mask", {"model": name}).texts("problem")[0]
    assert str(tiny_folder.parent) not in ask("header").html


def test_a_wrong_model_stops_the_start(tiny_folder, tmp_path):
    with pytest.raises(SetupError, match=r"config\.json is missing"):
        Shelf([str(tiny_folder), str(tmp_path)])
