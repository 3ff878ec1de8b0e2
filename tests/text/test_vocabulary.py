from bertdemo.text.vocabulary import SPECIAL_TOKENS, learn_vocabulary

TEXTS = ["The cat sat on the mat. 潮水退了。 Huế đẹp."] * 3


def test_the_same_text_gives_the_same_ids_with_the_special_tokens_first():
    first, second = (learn_vocabulary(TEXTS, 60).get_vocab() for _ in range(2))
    assert first == second
    assert len(first) <= 60
    assert [first[token] for token in SPECIAL_TOKENS] == [0, 1, 2, 3, 4]


def test_word_pieces_are_lower_case_with_accents_and_chinese_by_character():
    assert learn_vocabulary(TEXTS, 200).encode("The 潮水 HUẾ").tokens == ["[CLS]", "the", "潮", "水", "huế", "[SEP]"]


def test_a_character_vocabulary_spells_each_word():
    assert learn_vocabulary(TEXTS, 200, "character").encode("cat").tokens[1:-1] == ["c", "##a", "##t"]
