import pytest

from bertdemo.tasks.fill_mask import HiddenWord, Mask
from bertdemo.ui.tabs.fill_mask import with_candidate

HIDDEN = HiddenWord("x", 0.1, 1)


@pytest.mark.parametrize(
    ("text", "span", "hidden", "token", "expected"),
    [
        ("Owls hunt at [MASK].", (13, 19), None, "night", "Owls hunt at night."),
        ("🙂 a ___-shaped", (4, 7), None, "star", "🙂 a star-shaped"),
        ("Two cat [MASK] ran", (8, 14), None, "##s", "Two cats ran"),
        ("潮水[MASK]了", (2, 8), None, "退", "潮水退了"),
        ("a[MASK]b", (1, 7), None, "or", "a or b"),
        ("a giraffe", (4, 7), HIDDEN, "##ll", "a gillfe"),
    ],
)
def test_a_candidate_takes_the_place_of_its_mask(text, span, hidden, token, expected):
    assert with_candidate(text, [], Mask((), *span, hidden), token)["text"] == expected


def test_other_hidden_tokens_stay_hidden():
    assert with_candidate("the dog bit it", [0, 4, 8], Mask((), 4, 7, HIDDEN), "horse") == {
        "text": "the horse bit it",
        "hide": "0,10",
    }


def test_text_without_a_mask_is_ready_to_click(ask):
    drawn = ask("mask", {"text": "Owls hunt."})
    assert [node.text for node in drawn.find("token") if node.tag == "button"] == ["owls", "hunt", "."]
    assert "Click a token" in drawn.texts("notice")[0]


def test_a_piece_is_masked_alone_and_the_whole_word_is_offered(ask):
    drawn = ask("mask", {"text": "the owz", "hide": "6"})
    assert drawn.texts("token") == ["[CLS]", "the", "ow", "[MASK]", ".", "[SEP]"]
    assert drawn.inputs_set_by("Hide the whole word") == {"hide": "4,6"}
    assert [node.text for node in drawn.find("token") if "data-added" in node.attributes] == ["."]


def test_a_compared_model_sees_none_of_the_hidden_word(ask, site):
    drawn = ask("mask", {"text": "A horse.", "hide": "2", "model": "bundled", "compare": site.shelf.first_key})
    ours, theirs = drawn.texts("tokens")
    assert ours == "[CLS]a[MASK].[SEP]"
    assert theirs.count("[MASK]") > 1 and theirs.replace("[MASK]", "") == "[CLS]a.[SEP]"


def test_a_typed_separator_links_to_its_lesson(ask):
    assert ask("mask", {"text": "a [SEP] [MASK]"}).inputs_set_by("Place real ones") == {"step": "separator"}
