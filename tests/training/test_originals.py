"""The builder, on local Parquet files with the Hub's names and schemas."""

import json
import sys
from dataclasses import replace

import datasets
import pytest
from datasets import ClassLabel, Dataset, List

import bertdemo
from bertdemo import InputError
from bertdemo.training import originals, run
from bertdemo.training.files import find_files
from bertdemo.training.recipes import FULL
from bertdemo.training.records import read_records

ARTICLES = [
    {"id": str(number), "title": "Dog", "text": f"Dog {number} ran. It was fast.\n\nSee also\n Cats\n\nIt went home."}
    for number in range(originals.DEV_ARTICLES + 50)
]
QUESTIONS = [
    {"id": "a", "title": "T", "context": "Tom ate.", "question": question, "answers": answers}
    for question, answers in [
        ("Who ate?", {"text": ["Tom"], "answer_start": [0]}),
        ("Who sang?", {"text": [], "answer_start": []}),
    ]
]
REVIEWS = [{"idx": 0, "sentence": "dull ", "label": 0}, {"idx": 1, "sentence": "a joy ", "label": 1}]
PAIRS = [{"premise": "Tom ate.", "hypothesis": "Tom sang.", "genre": "fiction", "label": n} for n in (0, 1, 2, -1)]
SENTENCES = [{"sent_id": "1", "text": "Don't go", "tokens": ["Do", "n't", "go"], "upos": ["AUX", "PART", "VERB"]}]


def publish(repo, configs, splits, rows, **types):
    table = Dataset.from_list(rows)
    for column, kind in types.items():
        table = table.cast_column(column, kind)
    repo.mkdir(parents=True)
    table.to_parquet(repo / "rows.parquet")
    files = [{"split": split, "path": "rows.parquet"} for split in splits]
    card = {"configs": [{"config_name": name, "data_files": files} for name in configs]}
    (repo / "README.md").write_text(f"---\n{json.dumps(card)}\n---\n")


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    root, usual = tmp_path_factory.mktemp("mirror"), ["train", "validation"]
    publish(root / "wikimedia/wikipedia", [f"20231101.{x}" for x in ("en", "simple", "zh", "vi")], ["train"], ARTICLES)
    publish(root / "rajpurkar/squad_v2", ["squad_v2"], usual, QUESTIONS)
    publish(root / "rajpurkar/squad", ["plain_text"], usual, QUESTIONS[:1])
    publish(root / "stanfordnlp/sst2", ["default"], usual, REVIEWS, label=ClassLabel(names=["negative", "positive"]))
    relations = ClassLabel(names=["entailment", "neutral", "contradiction"])
    publish(root / "nyu-mll/multi_nli", ["default"], ["train", "validation_matched"], PAIRS, label=relations)
    treebanks, tags = ["en_ewt", "zh_gsdsimp", "vi_vtb"], List(ClassLabel(names=["VERB", "AUX", "PART"]))
    publish(root / "universal-dependencies/universal_dependencies", treebanks, ["train", "dev"], SENTENCES, upos=tags)
    return root


@pytest.fixture(autouse=True)
def offline(mirror, monkeypatch):
    """`load_dataset` takes a folder in the working directory before a data set of that name on the Hub."""
    monkeypatch.chdir(mirror)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", mirror / "cache")


def test_the_folder_holds_each_original_and_trains_the_full_recipe(tmp_path, job, shrunk):
    folder, said = tmp_path / "data", []
    originals.build(folder, 1, said.append)
    files = {file.name: file for file in find_files([folder])}

    train, dev = ("".join(files[f"text/vi/{split}/wikipedia"].lines()).split("\n\n") for split in ("train", "dev"))
    assert dev[0] == "Dog 0 ran. It was fast.\nIt went home."
    assert (len(train), len(dev), set(train) & set(dev)) == (51, 201, {""})
    assert [record.span for record in read_records(files["qa/en/dev"])] == [(0, 3), None]
    assert [record.label for record in read_records(files["sentiment/en/train"])] == ["negative", "positive"]
    assert [record.label for record in read_records(files["nli/en/dev"])] == ["entailment", "neutral", "contradiction"]
    assert "nli/en/dev.jsonl: 3 rows (1 unusable ones skipped), from nyu-mll/multi_nli." in said
    assert read_records(files["pos/zh/train"])[0].tags == ["AUX", "PART", "VERB"]

    run.train(replace(job, files=list(files.values()), recipe=shrunk(FULL, steps=20)))
    assert len(bertdemo.load(job.out).heads) == 6


def test_a_file_stops_at_the_limit_and_one_that_is_there_is_kept(tmp_path, write, monkeypatch):
    monkeypatch.setattr(originals, "ORIGINALS", originals.ORIGINALS[:2])
    mine = write("text/en/dev/wikipedia.txt", "Mine.")
    originals.build(tmp_path, 0.001)

    assert 1000 <= (tmp_path / "text/en/train/wikipedia.txt").stat().st_size < 1050
    assert mine.path.read_text() == "Mine."


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"repo": "gone/away"}, "gone/away cannot be fetched"), ({"columns": {"body": "text"}}, "has no column 'body'")],
)
def test_a_failure_is_explained_and_leaves_no_half_file(tmp_path, monkeypatch, change, cause):
    monkeypatch.setattr(originals, "ORIGINALS", [replace(originals.ORIGINALS[0], **change)])

    with pytest.raises(InputError, match=cause):
        originals.build(tmp_path, 1)
    assert not list(tmp_path.rglob("*.txt"))


def test_without_datasets_the_message_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", None)

    with pytest.raises(InputError, match=r"pip install 'bertdemo\[data\]'"):
        originals.build(tmp_path, 1)
