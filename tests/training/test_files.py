import lzma

import pytest

from bertdemo import InputError
from bertdemo.training.files import find_files


@pytest.mark.parametrize(
    ("content", "line"),
    [("Tea.\nCafé.\n".encode("cp1252"), 2), ("Tea.\n".encode("utf-16"), 1)],
    ids=["cp1252", "UTF-16"],
)
def test_a_file_that_is_not_utf8_is_named_with_its_line(write, content, line):
    with pytest.raises(InputError, match=rf"notes\.txt, line {line}: this is not UTF-8"):
        list(write("notes.txt", content).lines())


def test_xz_is_unpacked_and_a_cut_one_is_named(write):
    packed = lzma.compress("Huế.\n".encode())

    assert list(write("whole.txt.xz", packed).lines()) == ["Huế.\n"]
    with pytest.raises(InputError, match=r"cut\.txt\.xz cannot be read"):
        list(write("cut.txt.xz", packed[:30]).lines())


def test_a_folder_gives_its_data_files_once_each(write, tmp_path):
    for name in ("a.txt", "more/B.CSV", "README.md", ".git/c.txt", "model/config.json", "model/vocab.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    assert [file.name for file in find_files([tmp_path, tmp_path / "a.txt"])] == ["a.txt", "B.CSV"]


@pytest.mark.parametrize(
    ("path", "name", "language", "held_out"),
    [
        ("text/vi/train/wikipedia.txt.xz", "text/vi/train/wikipedia", "vi", False),
        ("qa/en/dev-squad1.jsonl", "qa/en/dev-squad1", "en", True),
        ("test.txt", "test.txt", None, False),
    ],
)
def test_the_path_gives_language_and_split(write, path, name, language, held_out):
    file = write(path, "")
    assert (file.name, file.language, file.held_out) == (name, language, held_out)


def test_a_test_file_beside_a_train_file_is_held_out(write, tmp_path):
    for name in ("train.csv", "test.csv", "extra.csv"):
        write(name, "")

    assert [file.name for file in find_files([tmp_path]) if file.held_out] == ["test.csv"]


def test_a_path_without_data_is_named(tmp_path):
    with pytest.raises(InputError, match="nowhere does not exist"):
        find_files([tmp_path / "nowhere"])
    with pytest.raises(InputError, match=r"has no training data: expected \.txt"):
        find_files([tmp_path])
