"""What holds for every view, whatever is typed into it."""

import base64

import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bertdemo.model.checkpoint import save_model
from bertdemo.model.config import Config, Shape
from bertdemo.model.heads import Network
from bertdemo.ui.shelf import Shelf
from bertdemo.ui.tabs.special_tokens import LESSONS
from bertdemo.ui.visit import Site

VIEWS = [
    ("mask", {}),
    ("next", {}),
    ("attention", {"cell": "1,2", "token": "1"}),
    ("answer", {}),
    ("meaning", {}),
    *(("special", {"step": name, f"{name}-guess": "skip"}) for name in LESSONS),
    *(("tasks", {"task": task}) for task in ("sentiment", "tag", "inference")),
    ("training", {"sample": "", "corpus": "Owls hunt. They fly."}),
]
MARKUP = "<b>x</b> <img src=x onerror=alert(1)> </textarea><script>1</script> \"'${1+1} {{this}} {0} C:\\users [MASK]"
AWKWARD = [
    "",
    " \u200b",
    "##",
    "[SEP]",
    "[MASK]",
    "___",
    "🙂",
    "\u0301",
    "a\0b",
    "\ud83d",
    "Ồ… ﬁve\r\n\t潮水",
    "very " * 600,
    ".",
]
CHOICES = [
    "hide",
    "top",
    "layer",
    "head",
    "token",
    "cell",
    "slot",
    "border",
    "draw",
    "batches",
    "rate",
    "length",
    "compare",
    "merge",
    "plain",
    "mean",
    "direction",
]

every_view = pytest.mark.parametrize(("view", "inputs"), VIEWS, ids=lambda part: str(part)[:24])


def text_boxes(drawn):
    return [node.attributes["name"] for node in drawn.find("textarea")]


@every_view
@pytest.mark.parametrize("language", ["en", "zh", "vi"])
def test_it_opens_on_a_worked_example_with_a_strip(ask, view, inputs, language):
    drawn = ask(view, inputs | {"lang": language, "model": "bundled"})
    assert drawn.texts("problem") == []
    assert drawn.texts("token")[0] in ("[CLS]", "masked", "遮住", "bị che")


@every_view
def test_figures_are_valid_plotly_with_titled_axes(ask, view, inputs):
    drawn = ask(view, inputs | {"model": "bundled"})
    assert len(drawn.figures) == len(drawn.find("figure"))
    for described in drawn.figures.values():
        layout = go.Figure(described).layout
        assert layout.xaxis.title.text and layout.yaxis.title.text


@every_view
def test_markup_stays_text(ask, view, inputs):
    drawn = ask(view, inputs | dict.fromkeys(text_boxes(ask(view, inputs)), MARKUP))
    assert not {"img", "script"} & {node.tag for node in drawn.nodes}
    assert "x" not in drawn.texts("b")


@every_view
@pytest.mark.parametrize("text", AWKWARD, ids=lambda text: ascii(text[:8]))
def test_awkward_text_gets_a_result_or_a_message(ask, view, inputs, text):
    drawn = ask(view, inputs | dict.fromkeys(text_boxes(ask(view, inputs)), text))
    assert drawn.find("token") or drawn.find("problem")


@every_view
def test_a_megabyte_is_refused_with_the_limit(ask, view, inputs):
    drawn = ask(view, inputs | dict.fromkeys(text_boxes(ask(view, inputs)), "word " * 200_000))
    assert any(phrase in drawn.texts("problem")[0] for phrase in ("The limit is", "at most"))
    assert len(drawn.html) < 20_000


@settings(max_examples=150)
@given(
    st.sampled_from(VIEWS),
    st.dictionaries(
        st.sampled_from(CHOICES),
        st.sampled_from(["", "0", "1", "3,4", "-1", "9" * 30, "nan", "1e999", "x", "٣", "B to A"]),
    ),
)
def test_an_edited_link_gets_a_result_or_a_message(ask, place, choices):
    drawn = ask(place[0], place[1] | choices)
    assert drawn.find("token") or drawn.find("problem")


def test_a_model_without_a_head_says_so(ask, tiny, tmp_path):
    save_model(tmp_path, Network(Config(Shape(1, 8, 2, 8), tiny.tokenizer.size)), tiny.tokenizer)
    site = Site(Shelf([str(tmp_path)]))
    for view, head in {
        "mask": "masked word",
        "next": "next sentence",
        "answer": "answer span",
        "tasks": "sentiment",
    }.items():
        assert ask(view, site=site).texts("problem") == [f"This model has no {head} head, so it cannot answer here."]
    assert "attention" in ask("attention", site=site).figures


def test_a_saved_view_carries_all_that_it_needs(ask):
    saved = ask("attention", {"text": "Owls hunt."}, download="page")
    page = base64.b64decode(saved["content"]).decode()
    assert saved["file"] == "bert-attention.html"
    assert "owls (1)" in page and "plotly.js v" in page and "data:image/png" in page
