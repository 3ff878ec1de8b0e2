import textwrap

import pytest

from bertdemo.training.corpus import Corpus
from bertdemo.training.documents import read_sentences

DOCUMENTS = [
    ["Anna walked down the road to the shop.", "Was the bread still warm?", "She bought two loaves for Dr. Lee."],
    ["The cat was at the top of the old apple tree.", "Father went to get the ladder."],
]
EXPECTED = [sentence for document in DOCUMENTS for sentence in (*document, "")]
CLEAN = "\n\n".join(" ".join(document) for document in DOCUMENTS) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\n\n".join("\n".join(document) for document in DOCUMENTS),
        "\n\n".join(textwrap.fill(" ".join(document), 40) for document in DOCUMENTS),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n \n" + CLEAN.replace("\n\n", "  \n \t\u00a0\n\n\n"),
    ],
    ids=["paragraph a line", "sentence a line", "hard-wrapped", "BOM", "CRLF", "CR", "blank lines with spaces"],
)
def test_every_layout_gives_the_same_sentences_and_documents(write, text):
    assert list(read_sentences(write("notes.txt", text).lines())) == EXPECTED


def test_a_heading_is_not_joined_to_the_sentence_below():
    assert list(read_sentences(["The River\n", "It was cold. Tom swam.\n"])) == [
        "The River",
        "It was cold.",
        "Tom swam.",
        "",
    ]


def test_chinese_is_split_at_its_own_full_stops():
    assert list(read_sentences(["潮水退了。谁买了茶？"])) == ["潮水退了。", "谁买了茶？", ""]


def test_without_full_stops_each_line_is_a_sentence():
    lines = ["the cat sleeps on the bed all day long", "the dog sleeps by the door"]
    assert list(read_sentences(lines)) == [*lines, ""]


def test_one_endless_line_is_cut_between_words():
    words = [f"word{number}" for number in range(3000)]
    *runs, end = read_sentences([" ".join(words)])

    assert end == ""
    assert max(map(len, runs)) <= 300
    assert " ".join(runs).split() == words


def test_a_book_on_one_line_is_read_in_parts(write):
    file = write("book.txt", "The dog ran home. " * 12_000)

    assert max(map(len, file.lines())) <= 100_000
    assert list(read_sentences(file.lines())).count("") == 1


def test_a_corpus_keeps_its_borders_through_the_cache_and_a_split(tokenizer, tmp_path):
    Corpus.build(EXPECTED, tokenizer).save(tmp_path / "ids")
    corpus = Corpus.load(tmp_path / "ids")

    assert corpus.ids.itemsize == 2
    assert corpus.documents.tolist() == [0, 3, 5]
    assert corpus.followed.tolist() == [0, 1, 3]
    before, after = corpus.split(2)
    assert (before.followed.tolist(), after.followed.tolist()) == ([0], [1])
    assert after.tokens(range(1, 2)) == tokenizer.ids([DOCUMENTS[1][0]])[0]
