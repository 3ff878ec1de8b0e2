"""Build a data folder from public data sets on the Hugging Face Hub."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from bertdemo.errors import SetupError
from bertdemo.model.checkpoint import replacing
from bertdemo.text.sentences import is_finished
from bertdemo.training.records import parse_record

DEV_ARTICLES = 200


@dataclass(frozen=True)
class Original:
    path: str  # in the data folder
    repo: str
    split: str
    columns: dict[str, str]  # our name for each of theirs
    config: str | None = None
    revision: str | None = None
    rows: tuple[int, int | None] = (0, None)


def _wikipedia(language: str, name: str, edition: str) -> list[Original]:
    """Wikipedia has no dev split, so its first articles are held out."""
    repo, config = "wikimedia/wikipedia", f"20231101.{edition}"
    return [
        Original(f"text/{language}/{split}/{name}.txt", repo, "train", {"text": "text"}, config, rows=rows)
        for split, rows in (("train", (DEV_ARTICLES, None)), ("dev", (0, DEV_ARTICLES)))
    ]


def _treebank(language: str, name: str) -> list[Original]:
    repo, columns = "universal-dependencies/universal_dependencies", {"text": "text", "tokens": "words", "upos": "tags"}
    return [
        Original(f"pos/{language}/{split}.jsonl", repo, split, columns, f"{language}_{name}", "2.18")
        for split in ("train", "dev")
    ]


_QUESTIONS = {name: name for name in ("question", "context", "answers")}
_REVIEWS = {"sentence": "text", "label": "label"}
_PAIRS = {name: name for name in ("premise", "hypothesis", "label")}

ORIGINALS = (
    *_wikipedia("en", "wikipedia", "en"),
    *_wikipedia("en", "simple-wikipedia", "simple"),
    *_wikipedia("zh", "wikipedia", "zh"),
    *_wikipedia("vi", "wikipedia", "vi"),
    Original("qa/en/train.jsonl", "rajpurkar/squad_v2", "train", _QUESTIONS),
    Original("qa/en/dev.jsonl", "rajpurkar/squad_v2", "validation", _QUESTIONS),
    Original("qa/en/dev-squad1.jsonl", "rajpurkar/squad", "validation", _QUESTIONS),
    Original("sentiment/en/train.jsonl", "stanfordnlp/sst2", "train", _REVIEWS),
    Original("sentiment/en/dev.jsonl", "stanfordnlp/sst2", "validation", _REVIEWS),
    Original("nli/en/train.jsonl", "nyu-mll/multi_nli", "train", _PAIRS),
    Original("nli/en/dev.jsonl", "nyu-mll/multi_nli", "validation_matched", _PAIRS),
    *_treebank("en", "ewt"),
    *_treebank("zh", "gsdsimp"),
    *_treebank("vi", "vtb"),
)


def build(folder: Path, megabytes: float, say: Callable[[str], None] = print) -> None:
    """Write each file that the folder lacks, up to `megabytes`. So the same command resumes."""
    if not find_spec("datasets"):
        raise SetupError("This command needs the datasets package. Install it with: pip install 'bertdemo[data]'")
    for original in ORIGINALS:
        path = folder / original.path
        if path.exists() or path.with_name(f"{path.name}.xz").exists():
            say(f"{original.path}: already there, and kept.")
        else:
            say(f"{original.path}: {_write(original, path, megabytes * 1e6)}, from {original.repo}.")


def _write(original: Original, path: Path, limit: float) -> str:
    convert = _document if path.suffix == ".txt" else _json_line
    written = skipped = 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as scratch, scratch.open("wb") as file:
        for row in tqdm(_rows(original), original.path, unit=" rows", leave=False):
            if not (entry := convert(row)):
                skipped += 1
                continue
            file.write(entry.encode())
            written += 1
            if file.tell() >= limit:
                break
        if not written:
            raise SetupError(f"{original.repo} has no usable rows for {original.path}.")
    return f"{written:,} rows" + f" ({skipped:,} unusable ones skipped)" * bool(skipped)


def _rows(original: Original) -> Iterator[dict[str, Any]]:
    from datasets import load_dataset

    try:
        stream = load_dataset(
            original.repo, original.config, split=original.split, revision=original.revision, streaming=True
        )
        features = stream.features or {}
        for row in islice(stream, *original.rows):
            yield {ours: _named(row[theirs], features.get(theirs)) for theirs, ours in original.columns.items()}
    except KeyError as error:
        raise SetupError(f"{original.repo} has no column {error}.") from error
    except Exception as error:  # datasets lets the errors of its HTTP and Parquet libraries through
        cause = " ".join(str(error).split())[:200]
        raise SetupError(
            f"{original.repo} cannot be fetched: {cause}\nCheck the network. The same command continues from here."
        ) from error


def _named(value: Any, feature: Any) -> Any:
    """The Hub stores a label as a number, and its name in the column's type. -1 means no label."""
    if isinstance(value, list):
        return [_named(item, getattr(feature, "feature", None)) for item in value]
    if hasattr(feature, "names"):
        return feature.names[value] if value >= 0 else None
    return value


def _document(row: dict[str, Any]) -> str:
    """An article's paragraphs. Headings, list items and categories have no full stop, and are left out."""
    paragraphs = [line for line in map(str.strip, row["text"].replace("\0", "").splitlines()) if is_finished(line)]
    return "\n".join(paragraphs) + "\n\n" if paragraphs else ""


def _json_line(row: dict[str, Any]) -> str:
    try:
        parse_record(row)
    except ValueError:
        return ""
    return json.dumps(row, ensure_ascii=False) + "\n"
