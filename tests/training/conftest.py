"""Small text, data and recipes, so that a whole run takes a fraction of a second."""

import json
from dataclasses import replace

import pytest
import torch

from bertdemo.model.config import Shape
from bertdemo.paths import SAMPLES
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import learn_vocabulary
from bertdemo.training.files import find_files
from bertdemo.training.recipes import SMALL
from bertdemo.training.run import Job

TINY_SHAPE = Shape(layers=1, hidden_size=32, attention_heads=2, feed_forward_size=32, max_tokens=64)
PEOPLE, THINGS = ("Anna", "Tom", "Ben", "Mother"), ("bread", "milk", "soup", "fish", "tea")
ROWS = {
    "qa": lambda who, what, good: {
        "question": "Who ate?" if good else "Who sang?",
        "context": f"It was late. {who} ate the {what}.",
        "answers": {"text": [who] * good, "answer_start": [13] * good},
    },
    "sentiment": lambda who, what, good: {
        "text": f"{who} said the {what} was {'sweet' if good else 'cold'}.",
        "label": "positive" if good else "negative",
    },
    "nli": lambda who, what, good: {
        "premise": f"{who} ate the {what}.",
        "hypothesis": f"{who} ate." if good else f"{who} did not eat.",
        "label": "entailment" if good else "contradiction",
    },
    "pos": lambda who, what, _: {"words": [who, "ate", what], "tags": ["PROPN", "VERB", "NOUN"]},
}


@pytest.fixture(autouse=True)
def one_thread():
    """Tensors this small gain nothing from threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def stories():
    return (SAMPLES / "en.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def tokenizer():
    return Tokenizer(learn_vocabulary([path.read_text(encoding="utf-8") for path in sorted(SAMPLES.iterdir())], 2000))


@pytest.fixture
def write(tmp_path):
    """Save text, bytes or JSON rows, and return the file as the trainer finds it."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return find_files([path])[0]

    return write


@pytest.fixture
def data_folder(tmp_path, write, stories):
    """English text and all four tasks, in the layout of docs/data.md."""
    for split, text in (("train", stories[:4000]), ("dev", stories[4000:5000])):
        write(f"data/text/en/{split}/stories.txt", text)
        for task, row in ROWS.items():
            rows = [row(who, what, good) for who in PEOPLE for what in THINGS for good in (True, False)]
            write(f"data/{task}/en/{split}.jsonl", rows)
    return tmp_path / "data"


@pytest.fixture(scope="session")
def shrunk():
    def shrunk(recipe=SMALL, dropout=0.0, **changes):
        stages = tuple(replace(stage, examples=16, dropout=dropout) for stage in recipe.stages)
        return replace(recipe, **{"shape": TINY_SHAPE, "vocab_size": 600, "stages": stages, "steps": 4} | changes)

    return shrunk


@pytest.fixture
def job(tmp_path, write, stories, shrunk):
    """A run of four steps on a few stories, with dropout so that its seeding counts."""
    return Job([write("notes.txt", stories[:3000])], tmp_path / "out", shrunk(dropout=0.1))
