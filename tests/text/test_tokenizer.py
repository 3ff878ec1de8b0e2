import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bertdemo import InputError
from bertdemo.errors import message
from bertdemo.text.encoding import fitted_lengths, joined, word_groups
from bertdemo.text.tokenizer import TYPED_SPECIAL_NOTICE

FIELD = message("text")
PIECES = [
    *(
        "owls",
        "Giraffe",
        "Huế",
        "Hue\u0302\u0301",
        "khỏe",
        "KHOẺ",
        "潮水",
        "了",
        "ﬁve",
        "İ",
        "½",
        "…",
        "🙂",
        "👩‍👧",
        "ไทย",
    ),
    *(" ", "  ", "\r\n", "\t", "\u00a0", "\u200b", "\u3000", "\u00ad", ".", "’", "，", "[SEP]", "<b>", "Ａ"),
]
awkward_texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
any_texts = st.text(st.characters(codec="utf-8"), max_size=30)


@pytest.fixture(scope="module")
def tokenizer(tiny):
    return tiny.tokenizer


def texts(tokens):
    return [token.text for token in tokens]


@pytest.mark.parametrize("mask", ["[MASK]", "[mask]", "<mask>", "［MASK］", "[ MASK ]", "___", "【mask】"])
def test_every_spelling_of_the_mask_is_one_token_over_what_was_typed(tokenizer, mask):
    text = f"Owls hunt at {mask}."
    tokens = tokenizer.split(text, masks=True)
    assert texts(tokens) == ["owls", "hunt", "at", "[MASK]", "."]
    assert text[tokens[3].start : tokens[3].end] == mask


@pytest.mark.parametrize(
    ("text", "start"), [("A [MASK]-shaped cake.", ["a", "[MASK]", "-"]), ("潮水[MASK]了", ["潮", "水", "[MASK]", "了"])]
)
def test_a_mask_needs_no_spaces_around_it(tokenizer, text, start):
    assert texts(tokenizer.split(text, masks=True))[: len(start)] == start


def test_vietnamese_tones_are_six_different_tokens(tokenizer):
    assert texts(tokenizer.split("ma má mà mả mã mạ")) == ["ma", "má", "mà", "mả", "mã", "mạ"]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Huế", unicodedata.normalize("NFD", "Huế")), ("khỏe", "khoẻ"), ("it's", "it’s"), ("OWLS", "owls")],
)
def test_spelling_variants_give_the_same_tokens_and_keep_their_own_spans(tokenizer, one, other):
    assert texts(tokenizer.split(one)) == texts(tokenizer.split(other))
    for text in (one, other):
        tokens = tokenizer.split(text)
        assert tokenizer.unk.id not in [token.id for token in tokens]
        assert "".join(text[token.start : token.end] for token in tokens) == text


def test_offsets_index_the_text_as_typed(tokenizer):
    text = "Ồ… 🙂 ﬁve\u00a0boats\r\n\tleft\u200b Huế."
    typed = [text[token.start : token.end] for token in tokenizer.split(text)]
    assert typed == ["Ồ", "…", "…", "…", "🙂", "ﬁve", "boats", "left", "Huế", "."]


@given(text=awkward_texts | any_texts, masks=st.booleans())
def test_spans_are_in_order_and_inside_the_text(tokenizer, text, masks):
    tokens = tokenizer.split(text, masks)
    assert all(0 <= token.start < token.end <= len(text) for token in tokens)
    assert [token.start for token in tokens] == sorted(token.start for token in tokens)
    assert [token.end for token in tokens] == sorted(token.end for token in tokens)


@given(text=awkward_texts)
def test_every_visible_character_is_in_some_token(tokenizer, text):
    covered = {index for token in tokenizer.split(text) for index in range(token.start, token.end)}
    assert {index for index, letter in enumerate(text) if unicodedata.category(letter)[0] not in "ZC"} <= covered


@given(text=awkward_texts)
def test_composed_and_decomposed_text_give_the_same_ids(tokenizer, text):
    composed, decomposed = tokenizer.ids([unicodedata.normalize(form, text) for form in ("NFC", "NFD")])
    assert composed == decomposed == [token.id for token in tokenizer.split(text)]


@pytest.mark.parametrize("special", ["[SEP]", "[CLS]", "[PAD]", "[MASK]"])
def test_a_typed_special_token_is_ordinary_text_with_a_notice(tokenizer, special):
    read = tokenizer.read(f"Owls {special} hunt.", FIELD)
    assert not set(read.ids) & set(tokenizer.special_ids)
    assert read.notices == (TYPED_SPECIAL_NOTICE,)


def test_a_mask_where_masks_belong_needs_no_notice(tokenizer):
    assert tokenizer.read("Owls [MASK].", FIELD, masks=True).notices == ()


@pytest.mark.parametrize("foreign", ["ไทย", "مرحبا", "🙂"])
def test_unreadable_text_is_unknown_and_named_in_a_notice(tokenizer, foreign):
    read = tokenizer.read(f"Owls {foreign}", FIELD)
    assert read.texts == ["owls", "[UNK]"]
    assert f"cannot read “{foreign}”" in str(read.notices[0])


def test_a_pair_is_framed_with_its_segments(tokenizer):
    pair = tokenizer.frame(tokenizer.read("Owls hunt", FIELD), tokenizer.read("潮水", FIELD), max_tokens=512)
    assert pair.texts == ["[CLS]", "owls", "hunt", "[SEP]", "潮", "水", "[SEP]"]
    assert pair.segments == [0, 0, 0, 0, 1, 1, 1]


def test_the_longer_side_of_a_pair_is_trimmed_first_with_a_notice(tokenizer):
    pair = tokenizer.frame(tokenizer.read("very " * 50, FIELD), tokenizer.read("Owls hunt", FIELD), max_tokens=10)
    assert pair.texts == ["[CLS]", *["very"] * 5, "[SEP]", "owls", "hunt", "[SEP]"]
    assert "45 were cut" in str(pair.notices[0])


@given(first=st.integers(0, 40), second=st.integers(0, 40), room=st.integers(0, 60))
def test_fitted_lengths_match_trimming_a_token_at_a_time(first, second, room):
    kept = [first, second]
    while sum(kept) > room:
        kept[kept[1] >= kept[0]] -= 1
    assert fitted_lengths(first, second, room) == tuple(kept)


def test_pieces_group_back_into_words(tokenizer):
    tokens = tokenizer.split("the giraffe 潮水")
    assert len(tokens) > 4
    assert [joined([tokens[at] for at in group]) for group in word_groups(tokens)] == ["the", "giraffe", "潮", "水"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        *((blank, "text is empty") for blank in ("", " \r\n\t", "\u200b\u00a0", "\ufffd")),
        *((wrong, "must be text") for wrong in (None, 3, ["Owls"], b"Owls")),
        ("a\x00b", r"U\+0000\) at position 2"),
        pytest.param("ab\ud83d", r"U\+D83D\) at position 3", id="surrogate"),
        pytest.param("a" * 1_000_000, "1,000,000 characters. The limit is 20,000", id="megabyte"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tokenizer, text, said):
    with pytest.raises(InputError, match=said):
        tokenizer.read(text, FIELD)
