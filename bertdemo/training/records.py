"""Labelled data: JSON Lines for any task, and CSV for texts or pairs."""

import csv
import json
import logging
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from bertdemo.errors import SetupError
from bertdemo.model.config import HeadName
from bertdemo.text.limits import is_blank
from bertdemo.training.files import JSON_LINES, DataFile

_SYNONYMS = {
    **dict.fromkeys(("sentence", "review"), "text"),
    **dict.fromkeys(("first", "sentence1", "text1", "text_a"), "premise"),
    **dict.fromkeys(("second", "sentence2", "text2", "text_b"), "hypothesis"),
}
_EXPECTED = '"text" and "label"; "premise", "hypothesis" and "label"'
_HEADER_WITHIN_LINES = 20


@dataclass(frozen=True, slots=True)
class Classified:
    texts: tuple[str, ...]
    label: str


@dataclass(frozen=True, slots=True)
class Tagged:
    text: str
    spans: list[tuple[int, int]]
    tags: list[str]


@dataclass(frozen=True, slots=True)
class Question:
    question: str
    context: str
    answers: list[str]  # empty where the context has no answer
    span: tuple[int, int] | None


Record = Classified | Tagged | Question


class _NothingAsked(ValueError):
    """Public question sets have a few such rows."""


def head_of(record: Record) -> HeadName:
    if isinstance(record, Classified):
        return "sentiment" if len(record.texts) == 1 else "inference"
    return "tag" if isinstance(record, Tagged) else "answer"


def read_records(file: DataFile) -> list[Any]:
    """Read one file of one task."""
    records: list[Record] = []
    for line, fields in _json_rows(file) if file.suffix == JSON_LINES else _csv_rows(file):
        try:
            record = parse_record({_field_name(key): value for key, value in fields.items()})
        except _NothingAsked:
            logging.getLogger(__name__).warning(file.error(line, "skipped, because the question is empty."))
            continue
        except ValueError as error:
            raise file.error(line, str(error)) from None
        if records and head_of(record) != head_of(records[0]):
            raise file.error(line, "this row is for another task than the first. Keep one task to a file.")
        records.append(record)
    if not records:
        raise SetupError(f"{file.path} has no rows of data.")
    return records


def _field_name(key: str) -> str:
    name = key.strip().lower()
    return _SYNONYMS.get(name, name)


def _json_rows(file: DataFile) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(file.lines(), start=1):
        if is_blank(line):
            continue
        try:
            row = json.loads(line)
        except json.JSONDecodeError as error:
            raise file.error(number, f"this is not JSON ({error.msg}). Write one object a line.") from None
        if not isinstance(row, dict):
            raise file.error(number, "expected one JSON object a line.")
        yield number, row


def _csv_rows(file: DataFile) -> Iterator[tuple[int, dict[str, Any]]]:
    lines = file.lines()
    opening = list(islice(lines, _HEADER_WITHIN_LINES))
    header_line, delimiter, header = _find_header(file, opening)
    reader = csv.reader(chain(opening[header_line:], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells[len(header) :])):
                raise file.error(line, f"more cells than the header has. Quote any text that holds {delimiter!r}.")
            if not is_blank("".join(cells)) and list(map(_field_name, cells)) != header:
                yield line, dict(zip(header, chain(cells, [""] * len(header)), strict=False))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise file.error(line, f"this row is not valid CSV ({error}). Check its quotes.") from None


def _find_header(file: DataFile, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines, start=1):
        for delimiter in ",;\t|":
            header = [_field_name(cell) for cell in next(csv.reader([line[:2000]], delimiter=delimiter), [])]
            if "label" in header and len(header) > 1:
                if repeated := [name for name in header if name and header.count(name) > 1]:
                    raise file.error(number, f'two columns are named "{repeated[0]}".')
                return number, delimiter, header
    raise file.error(1, f"no header row. Name the columns {_EXPECTED.replace(';', ', or')}.")


def parse_record(fields: dict[str, Any]) -> Record:
    """The fields say which task a row is for. A ValueError says what is wrong with it."""
    if "question" in fields and "context" in fields:
        return _question(fields)
    if "words" in fields or "tags" in fields:
        return _tagged(fields)
    if "premise" in fields or "hypothesis" in fields:
        return Classified((_text(fields, "premise"), _text(fields, "hypothesis")), _label(fields))
    if "text" in fields:
        return Classified((_text(fields, "text"),), _label(fields))
    raise ValueError(f'expected {_EXPECTED}; "words" and "tags"; or "question", "context" and "answers".')


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    if not isinstance(value, str) or is_blank(value):
        raise ValueError(f'"{name}" is missing, empty or not text.')
    value.encode()  # JSON can spell half a character, which the tokenizer cannot take
    return value


def _label(fields: dict[str, Any]) -> str:
    if isinstance(fields.get("label"), int | float):
        return json.dumps(fields["label"]).removesuffix(".0")
    visible = "".join(character for character in _text(fields, "label") if unicodedata.category(character) != "Cf")
    label = " ".join(unicodedata.normalize("NFKC", visible).split())
    return re.sub(r"^(-?\d+)\.0$", r"\1", label)  # spreadsheets write 1 as 1.0


def _texts(fields: dict[str, Any], name: str) -> list[str]:
    if not isinstance(fields.get(name), list):
        raise ValueError(f'"{name}" must be a list.')
    return [_text({name: value}, name) for value in fields[name]]


def _tagged(fields: dict[str, Any]) -> Tagged:
    words, tags = _texts(fields, "words"), _texts(fields, "tags")
    if not words or len(words) != len(tags):
        raise ValueError(f"{len(words)} words but {len(tags)} tags.")
    text = fields.get("text")
    if not isinstance(text, str) or "".join(text.split()) != "".join("".join(words).split()):
        text = " ".join(words)
    letters = [index for index, character in enumerate(text) if not character.isspace()]
    spans, used = [], 0
    for word in words:
        size = len("".join(word.split()))
        spans.append((letters[used], letters[used + size - 1] + 1))
        used += size
    return Tagged(text, spans, [tag.strip() for tag in tags])


def _question(fields: dict[str, Any]) -> Question:
    if fields["question"] == "":
        raise _NothingAsked
    question, context, answers = _text(fields, "question"), _text(fields, "context"), fields.get("answers")
    if not isinstance(answers, dict):
        raise ValueError('"answers" must look like {"text": ["..."], "answer_start": [0]}.')
    texts = _texts(answers, "text")
    if not texts:
        return Question(question, context, [], None)
    starts = answers.get("answer_start")
    start = starts[0] if isinstance(starts, list) and starts and isinstance(starts[0], int) else -1
    if start < 0 or not context.startswith(texts[0], start):
        start = context.find(texts[0])
    if start < 0:
        raise ValueError(f"the answer {texts[0][:40]!r} is not in the context.")
    return Question(question, context, texts, (start, start + len(texts[0])))
