"""Find training files, and read them a line at a time."""

import hashlib
import lzma
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bertdemo.errors import SetupError
from bertdemo.model.checkpoint import CONFIG, VOCABULARY

TEXT, JSON_LINES, CSV, TSV = SUFFIXES = (".txt", ".jsonl", ".csv", ".tsv")

_LAYOUT = re.compile(r"(?:^|/)((?:text|qa|sentiment|nli|pos)/([a-z]{2,3})/(train|dev)(?:[-/][^/]*?)?)\.\w+(?:\.xz)?$")
_HELD_OUT_STEMS = ("dev", "val", "valid", "validation", "test")
_LONGEST_TEXT_LINE = 100_000  # a book on one line comes in parts
_UNDECODABLE = re.compile("[\x00\udc80-\udcff]")


@dataclass(frozen=True)
class DataFile:
    """In a data folder, `name` is like "text/en/train/stories", and the path gives the language."""

    path: Path
    name: str
    language: str | None = None
    held_out: bool = False

    @property
    def suffix(self) -> str:
        return _suffix(self.path)

    def lines(self) -> Iterator[str]:
        opener = lzma.open if self.path.suffix == ".xz" else open
        number, longest = 1, _LONGEST_TEXT_LINE if self.suffix == TEXT else -1
        try:
            with opener(self.path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
                for line in iter(partial(file.readline, longest), ""):
                    if _UNDECODABLE.search(line):
                        raise self.error(number, "this is not UTF-8 text. Save the file again as UTF-8.")
                    number += line.endswith("\n")
                    yield line
        except (OSError, EOFError, lzma.LZMAError) as error:
            raise SetupError(f"{self.path} cannot be read: {error}") from error

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def error(self, line: int, cause: str) -> SetupError:
        return SetupError(f"{self.path}, line {line}: {cause}")


def digest_of(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def find_files(paths: Sequence[Path]) -> list[DataFile]:
    found: dict[Path, DataFile] = {}
    for path in paths:
        if not path.exists():
            raise SetupError(f"{path} does not exist.")
        candidates = (
            [path] if path.is_file() else sorted(inside for inside in path.rglob("*") if _is_data(inside, path))
        )
        usable = [candidate for candidate in candidates if _suffix(candidate) in SUFFIXES]
        if not usable:
            raise SetupError(f"{path} has no training data: expected {', '.join(SUFFIXES)} files.")
        found |= {file.resolve(): _described(file) for file in usable}
    # A lone test.txt is somebody's first try. Beside train.txt it is held out.
    split_folders = {path.parent for path in found if _stem(path) == "train"}
    return [
        replace(file, held_out=True) if path.parent in split_folders and _stem(path) in _HELD_OUT_STEMS else file
        for path, file in found.items()
    ]


def _is_data(path: Path, root: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(root).parts)
    is_vocabulary = path.name == VOCABULARY and path.with_name(CONFIG).exists()
    return path.is_file() and not hidden and not is_vocabulary


def _stem(path: Path) -> str:
    return path.name.lower().partition(".")[0]


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".xz")).suffix


def _described(path: Path) -> DataFile:
    if placed := _LAYOUT.search(path.absolute().as_posix()):
        return DataFile(path, placed[1], placed[2], held_out=placed[3] == "dev")
    return DataFile(path, path.name)
