import unicodedata
from itertools import accumulate, pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bertdemo import InputError
from bertdemo.tasks.answer import decode
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.windows import overlapping_windows, sentence_windows


class Pointing(Bert):
    """Fixed scores in place of a network's: `starts` and `ends` give the score of a token by its text."""

    def __init__(self, tiny, starts, ends):
        super().__init__(tiny.network, tiny.tokenizer)
        vars(self).update(starts=starts, ends=ends)

    def encode(self, encoding):
        return torch.tensor([[self.starts.get(text, 0.0), self.ends.get(text, 0.0)] for text in encoding.texts])

    def scores(self, head, vectors):
        return vectors


def decoded(tiny, context, rows, abstains=True):
    return decode(torch.tensor(rows, dtype=torch.float), tiny.tokenizer.split(context), context, abstains)


def test_the_span_has_its_characters_and_the_product_of_two_softmaxes(tiny):
    found = Pointing(tiny, {"in": 3.0}, {"vase": 3.0}).answer("Where?", "The key is IN the  vase.")
    assert (found.text, found.start, found.end) == ("IN the  vase", 11, 23)
    share = torch.tensor([3.0, *[0] * 7]).softmax(0)[0].item()  # [CLS] and seven tokens
    assert found.probability == pytest.approx(share**2)


def test_the_answer_is_never_in_the_question_or_on_a_separator(tiny):
    scores = {"mira": 9.0, "[SEP]": 9.0, "shop": 1.0}
    assert Pointing(tiny, scores, scores).answer("Is it Mira?", "The shop shut.").text == "shop"


def test_there_is_no_answer_when_cls_outscores_every_span(tiny):
    scores = {"[CLS]": 5.0, "paris": 4.0}
    found = Pointing(tiny, scores, scores).answer("What is the capital of Peru?", "The capital of France is Paris.")
    assert (found.text, found.start, found.end, found.decoded.reason) == (None, None, None, "cls wins")
    assert found.candidates[0].text == "Paris"
    assert found.probability > found.candidates[0].probability


@pytest.mark.parametrize(("abstains", "reason"), [(False, "end before start"), (True, "span")])
def test_an_end_before_the_start_means_no_answer_only_for_a_head_that_never_abstains(tiny, abstains, reason):
    result = decoded(tiny, "The shop shut", [[-9, -9], [0, 5], [0, 0], [6, 0]], abstains)
    assert (result.reason, result.raw, result.candidates[0].text) == (reason, (3, 1), "shut")


def test_an_answer_is_whole_words(tiny):
    pieces = len(tiny.tokenizer.split("giraffe"))
    rows = [[-9, -9], [1, 0], [8, 8], *[[0, 1]] * (pieces - 2), [0, 0]]
    assert decoded(tiny, "giraffe left", rows).candidates[0].text == "giraffe"


def test_a_chinese_answer_is_a_slice_without_spaces(tiny):
    found = Pointing(tiny, {"小": 5.0}, {"林": 5.0}).answer("谁买了茶？", "昨天小林买了茶。")
    assert (found.text, found.start, found.end) == ("小林", 2, 4)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_the_highlight_does_not_drift_and_covers_the_accents(tiny, form):
    context = unicodedata.normalize(form, "Ồ… 🙂\r\n\tﬁve\u00a0boats\u200b left Huế.")
    found = Pointing(tiny, {"five": 5.0}, {"huế": 5.0}).answer("Who?", context)
    assert found.text == context[found.start : found.end] == context[context.index("ﬁ") : -1]


@given(
    words=st.lists(
        st.sampled_from(["giraffe", "the", "…", "潮水", "ﬁ", "🙂", "Huế", "x" * 60]), min_size=1, max_size=8
    ),
    seed=st.integers(0, 1000),
    abstains=st.booleans(),
)
def test_candidates_are_distinct_slices_of_the_passage_best_first(tiny, words, seed, abstains):
    context = " ".join(words)
    tokens = tiny.tokenizer.split(context)
    scores = 3 * torch.randn(len(tokens) + 1, 2, generator=torch.Generator().manual_seed(seed))
    result = decode(scores, tokens, context, abstains)
    spans = result.candidates
    assert 1 <= len(spans) == len({(span.start, span.end) for span in spans}) <= 5
    assert all(span.text and span.text == context[span.start : span.end] for span in spans)
    assert [span.probability for span in spans] == sorted((span.probability for span in spans), reverse=True)
    assert 0 <= result.no_answer_probability <= 1


@pytest.mark.parametrize(("before", "after"), [(60, 0), (0, 60), (1250, 0), (700, 550)])
def test_the_span_is_found_anywhere_in_a_passage_of_5000_words(tiny, before, after):
    filler = "Owls hunt at night, and we walk. " if before + after < 100 else "Owls hunt at night. "
    context = filler * before + "The key is in the vase. " + filler * after
    found = Pointing(tiny, {"in": 9.0}, {"vase": 9.0}).answer("Where is the key?", context)
    assert (found.text, found.start) == ("in the vase", context.index("in the vase"))
    assert "vase" in found.encoding.texts
    assert [token.text for token in found.passage[found.shown.start : found.shown.stop]] == found.encoding.texts[7:-1]
    assert " windows" in found.notices[0]


def test_the_real_network_reads_5000_words(tiny):
    context = "Owls hunt at night. " * 1250
    found = tiny.answer("Who?", context)
    assert found.decoded.probabilities.shape == (6251, 2)
    assert all(span.text == context[span.start : span.end] for span in found.candidates)


def test_one_window_with_an_answer_outweighs_the_windows_without(tiny):
    class Unsure(Pointing):
        def encode(self, encoding):
            scores = super().encode(encoding)
            if "vase" not in encoding.texts:
                scores[0] = 20
                scores += 50  # a shift means nothing to a softmax
            return scores

    context = "Owls hunt at night. " * 300 + "A vase."
    assert Unsure(tiny, {"vase": 4.0}, {"vase": 4.0}).answer("What?", context).text == "vase"


@given(length=st.integers(1, 500), size=st.integers(1, 100))
def test_every_token_is_owned_by_one_window_that_sees_it(length, size):
    windows = overlapping_windows(length, size)
    assert [place for window in windows for place in window.owned] == list(range(length))
    assert all(len(window.seen) <= size and set(window.owned) <= set(window.seen) for window in windows)
    assert all(one.seen.stop - other.seen.start >= size // 3 for one, other in pairwise(windows))


@given(sentences=st.lists(st.integers(1, 120), min_size=1, max_size=30), size=st.integers(1, 100))
def test_a_sentence_that_fits_a_window_is_never_cut(sentences, size):
    borders = [0, *accumulate(sentences)]
    windows = sentence_windows(borders, size)
    assert [place for window in windows for place in window.owned] == list(range(borders[-1]))
    assert all(len(window.seen) <= size and set(window.owned) <= set(window.seen) for window in windows)
    for start, stop in pairwise(borders):
        assert stop - start > size or any(start in each.owned and stop - 1 in each.owned for each in windows)
    assert borders[-1] > size or len(windows) == 1


def test_a_window_repeats_a_short_sentence_before_it_but_not_a_long_one():
    assert [each.seen for each in sentence_windows([0, 40, 50, 90], 80)] == [range(50), range(40, 90)]
    assert [each.seen for each in sentence_windows([0, 20, 50, 90], 80)] == [range(50), range(50, 90)]


@pytest.mark.parametrize(("fillers", "lead", "text"), [(1, 0.1, "vase"), (900, 0.3, None), (900, 0.4, "vase")])
def test_a_span_in_a_long_passage_must_be_twice_as_likely_as_cls(tiny, fillers, lead, text):
    found = Pointing(tiny, {"vase": lead}, {"vase": lead}).answer("What?", "Owls hunt. " * fillers + "A vase.")
    assert found.text == text
    assert (found.decoded.no_answer_probability > found.candidates[0].probability) == (text is None)


def test_a_passage_just_too_long_is_not_read_twice():
    assert [window.seen for window in overlapping_windows(310, 300)] == [range(205), range(105, 310)]


@pytest.mark.parametrize(
    ("question", "context", "said"),
    [
        ("very " * 65, "Owls.", "question has 65 tokens. The limit is 64"),
        ("Who?", "潮" * 16_001, "passage has 16,001 tokens. The limit is 16,000"),
        ("Who?", "a " * 500_000, "passage has 1,000,000 characters. The limit is 60,000"),
    ],
    ids=["question", "tokens", "megabyte"],
)
def test_input_past_a_limit_is_refused_with_the_limit(tiny, question, context, said):
    with pytest.raises(InputError, match=said):
        tiny.answer(question, context)
