import pytest
import torch

from bertdemo import InputError
from bertdemo.model.checkpoint import open_model
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.fill_mask import guess_masks
from bertdemo.text.tokenizer import Tokenizer


def guesses(result):
    return [mask.candidates for mask in result.masks]


@pytest.mark.parametrize("mask", ["[mask]", "<mask>", "［MASK］", "[ MASK ]", "___"])
def test_every_spelling_gives_the_same_guesses(tiny, mask):
    assert guesses(tiny.fill_mask(f"Owls hunt at {mask}.")) == guesses(tiny.fill_mask("Owls hunt at [MASK]."))


def test_without_a_mask_the_api_says_what_to_type_and_the_page_gets_the_tokens(tiny):
    with pytest.raises(InputError, match=r"Type \[MASK\]"):
        tiny.fill_mask("Owls hunt.")
    result = guess_masks(tiny, "Owls hunt.")
    assert (result.masks, result.encoding.texts) == ((), ["[CLS]", "owls", "hunt", ".", "[SEP]"])


def test_each_mask_has_its_own_candidates_best_first(tiny):
    first, second = tiny.fill_mask("We ate [MASK] [MASK] today.", top_k=7).masks
    assert [(mask.start, mask.end, len(mask.candidates)) for mask in (first, second)] == [(7, 13, 7), (14, 20, 7)]
    assert first.candidates != second.candidates
    probabilities = [each.probability for each in first.candidates]
    assert probabilities == sorted(probabilities, reverse=True)


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("The capital of France is [MASK]", ["."]),
        ("潮水退[MASK]", ["。"]),
        ("Is it [MASK]?  ", []),
        ("Owls [MASK],", []),
    ],
)
def test_an_unfinished_sentence_is_ended_with_a_token_marked_as_added(tiny, text, added):
    result = tiny.fill_mask(text)
    assert [token.text for token in result.encoding.tokens[1:-1] if not token.is_typed] == added
    assert guesses(result) == guesses(tiny.fill_mask(text + "".join(added)))


def test_a_click_masks_one_piece_and_leaves_the_others(tiny):
    text = "the giraffe."
    before = guess_masks(tiny, text).encoding
    piece = before.tokens[3]
    assert piece.continues_word
    result = guess_masks(tiny, text, top_k=50, hide=[piece.start])
    assert result.encoding.texts == [*before.texts[:3], "[MASK]", *before.texts[4:]]
    assert result.masks[0].hidden.token == piece.text


def test_the_hidden_word_has_the_rank_and_probability_of_its_candidate(tiny):
    candidates = tiny.fill_mask("[MASK] hunt.", top_k=50).masks[0].candidates
    rank, word = next(
        (rank, each) for rank, each in enumerate(candidates, start=1) if rank > 1 and each.token.isalpha()
    )
    hidden = guess_masks(tiny, f"{word.token} hunt.", hide=[0]).masks[0].hidden
    assert (hidden.token, hidden.rank, hidden.probability) == (word.token, rank, pytest.approx(word.probability))


def test_special_and_reserved_tokens_are_never_offered_and_keep_their_share(tiny_folder):
    network, tokenizer = open_model(tiny_folder)
    backend = tokenizer.backend
    reserved = Tokenizer(type(backend).from_str(backend.to_str().replace('"owls":', '"[unused7]":')))
    favoured = [*reserved.special_ids, backend.token_to_id("owls")]
    network.masked_word_head.bias[favoured] = 20
    candidates = Bert(network, reserved).fill_mask("The [MASK].", top_k=50).masks[0].candidates
    assert not {each.token for each in candidates} & set(map(reserved.spelling, favoured))
    assert sum(each.probability for each in candidates) < 1e-3


def test_the_probe_has_a_guess_for_each_layer_and_ends_at_the_real_one(tiny):
    mask = guess_masks(tiny, "Owls [MASK] at [MASK].", probe=True).masks[1]
    plain = tiny.fill_mask("Owls [MASK] at [MASK].").masks[1]
    assert len(mask.by_layer) == 3
    assert mask.by_layer[0] != mask.by_layer[-1] == mask.candidates[:3]
    torch.testing.assert_close(
        *([each.probability for each in one.candidates] for one in (mask, plain)), atol=1e-5, rtol=0
    )


def test_a_long_text_is_read_in_a_window_around_the_mask(tiny):
    result = tiny.fill_mask("very " * 600 + "[MASK].")
    assert (len(result.encoding), result.encoding.texts[-3:]) == (512, ["[MASK]", ".", "[SEP]"])
    assert "window of 510 tokens" in result.notices[0]


def test_masks_far_apart_are_all_answered(tiny):
    text = "[MASK] " + "very " * 700 + "[MASK] [MASK] " + "good " * 700 + "[MASK]."
    result = tiny.fill_mask(text)
    assert [text[mask.start : mask.end] for mask in result.masks] == ["[MASK]"] * 4
    assert [window.texts.count("[MASK]") for window in result.windows] == [1, 2, 1]


@pytest.mark.parametrize("top_k", [0, 51, 2.5, "5", None, True, float("nan"), float("inf")])
def test_top_k_must_be_a_small_whole_number(tiny, top_k):
    with pytest.raises(InputError, match="top_k must be a whole number from 1 to 50"):
        tiny.fill_mask("[MASK].", top_k)


def test_too_many_masks_are_refused(tiny):
    with pytest.raises(InputError, match=r"21 masks\. The limit is 20"):
        tiny.fill_mask("[MASK] " * 21)
