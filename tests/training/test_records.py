import pytest

from bertdemo import InputError
from bertdemo.training.records import Classified, Question, Tagged, read_records

CLEAN = 'text,label\n"Hot, good soup.",tasty\nPhở nguội.,bland\n'
QUESTION = {"question": "Who?", "context": "Tom met Tom.", "answers": {"text": ["Tom"], "answer_start": [8]}}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "text;label\nHot, good soup.;tasty\nPhở nguội.;bland\n",
        "text\tlabel\nHot, good soup.\ttasty\nPhở nguội.\tbland",
        CLEAN.replace("text,label", " Sentence , LABEL "),
        CLEAN.replace("\n", "\n\n,\n"),
        "Our reviews\n\n" + CLEAN,
        'id,label,text,\n1, tasty ,"Hot, good soup.",\n2,bland,Phở nguội.,\n',
    ],
    ids=["clean", "BOM and CRLF", "semicolons", "tabs", "header case", "empty rows", "a title", "other columns"],
)
def test_csv_as_people_save_it(write, text):
    assert read_records(write("reviews.csv", text)) == [
        Classified(("Hot, good soup.",), "tasty"),
        Classified(("Phở nguội.",), "bland"),
    ]


def test_a_number_is_one_label_however_it_is_written(write):
    from_csv = read_records(write("pairs.csv", "sentence1,sentence2,label\na,b,1\na,b,1.0\n"))
    from_json = read_records(write("pairs.jsonl", [{"premise": "a", "hypothesis": "b", "label": n} for n in (1, 1.0)]))

    assert from_csv == from_json == [Classified(("a", "b"), "1")] * 2


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Hot soup.,tasty\n", "line 1: no header row"),
        ("a.csv", "text,label\n", "has no rows"),
        ("a.csv", "text,label,label\n", 'line 1: two columns are named "label"'),
        ("a.csv", 'text,label\n"two\nlines",a\nHot, good soup.,b\n', "line 4: more cells than the header"),
        ("a.csv", "text,label\nSoup.,a\nTea.\n", 'line 3: "label" is missing'),
        ("a.csv", 'text,label\n"Soup.,a\nTea.,b\n', "line 2: this row is not valid CSV"),
        ("a.jsonl", '\n{"text": "Soup.",}\n', "line 2: this is not JSON"),
        ("a.jsonl", [["Soup.", "a"]], "line 1: expected one JSON object"),
        ("a.jsonl", [{"body": "Soup."}], 'line 1: expected "text" and "label"'),
        ("a.jsonl", [{"text": "Soup.", "label": "a"}, QUESTION], "line 2: this row is for another task"),
        ("a.jsonl", [{"words": ["a", "b"], "tags": ["X"]}], "line 1: 2 words but 1 tags"),
        ("a.jsonl", [QUESTION | {"context": "Nobody."}], "line 1: the answer 'Tom' is not in the context"),
    ],
)
def test_a_bad_row_is_named_with_file_line_and_cause(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name},? {cause}"):
        read_records(write(name, content))


def test_an_answer_is_found_by_its_offset_and_otherwise_by_its_text(write):
    wrong_offset = QUESTION | {"answers": {"text": ["met"], "answer_start": [0]}}
    no_answer = QUESTION | {"answers": {"text": [], "answer_start": []}}

    assert read_records(write("qa.jsonl", [QUESTION, wrong_offset, no_answer])) == [
        Question("Who?", "Tom met Tom.", ["Tom"], (8, 11)),
        Question("Who?", "Tom met Tom.", ["met"], (4, 7)),
        Question("Who?", "Tom met Tom.", [], None),
    ]


def test_tagged_words_are_placed_in_their_text(write):
    row = {"text": "Học sinh  đi.", "words": ["Học sinh", "đi", "."], "tags": ["NOUN", "VERB", "PUNCT"]}

    assert read_records(write("pos.jsonl", [row])) == [Tagged(row["text"], [(0, 8), (10, 12), (12, 13)], row["tags"])]
