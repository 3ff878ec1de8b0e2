import pytest
from hypothesis import given
from hypothesis import strategies as st

from bertdemo.text.sentences import guess_language, is_finished, sentence_spans, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Owls hunt.", "Do they?", "Yes!"],
        ["Dr. Lee met J. K. Smith.", "They paid 3.50 each."],
        ['"Stop!" she said.', "He stopped."],
        ["潮水退了。", "“谁买了茶？”", "小林。"],
        ["Tôi sống ở TP. Huế.", "Ở đó rất đẹp."],
    ],
)
def test_sentences_are_split_where_a_reader_would(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.text('aB .!?。”"\n潮', max_size=30))
def test_spans_cover_the_text_exactly(text):
    assert "".join(text[start:end] for start, end in sentence_spans(text)) == text


@pytest.mark.parametrize(("text", "finished"), [("Yes.", True), ("“好。”", True), ("Yes", False), ("3.5", False)])
def test_a_finished_sentence_ends_in_a_stop(text, finished):
    assert is_finished(text) == finished


@pytest.mark.parametrize(("text", "language"), [("A café.", "en"), ("潮水退了", "zh"), ("Tôi rất khỏe", "vi")])
def test_the_script_gives_the_language(text, language):
    assert guess_language(text) == language
