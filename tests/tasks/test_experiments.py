import pytest
import torch

from bertdemo import InputError
from bertdemo.tasks.experiments import cls, mask, sep
from bertdemo.tasks.experiments.input import embedding_parts, pad, readings
from bertdemo.tasks.word_meaning import neighbours, word_meanings


@pytest.fixture(scope="module")
def sentence(tiny):
    return tiny.attention("Owls hunt at night.").encoding


@pytest.fixture(scope="module")
def pair(tiny):
    return tiny.next_sentence("Owls hunt at night", "The dog").encoding


@pytest.mark.parametrize("seed", range(3))
def test_without_positions_shuffling_moves_no_vector(tiny, sentence, seed):
    result = cls.shuffle(tiny, sentence, seed)
    assert result.encoding.texts != sentence.texts
    assert sorted(result.encoding.texts) == sorted(sentence.texts)
    assert max(result.without_positions) < 1e-5
    assert min(result.with_positions) > 1e-3


def test_under_a_mask_padding_moves_no_vector(tiny, sentence):
    result = pad(tiny, sentence)
    assert result.encoding.texts == sentence.texts + ["[PAD]"] * 10
    assert max(result.with_mask) < 1e-5
    assert min(result.without_mask) > 1e-3


def test_padding_stops_at_the_models_length(tiny):
    assert len(pad(tiny, tiny.attention("very " * 505).encoding).encoding) == 512


def test_cls_enters_the_same_for_every_text_and_leaves_different(tiny, sentence, pair):
    cosines = cls.similarity_by_layer(tiny, sentence, pair)
    assert (len(cosines), cosines[0]) == (3, pytest.approx(1))
    assert cosines[-1] < 0.9999


def test_the_verdict_at_cls_is_the_real_one(tiny, pair):
    verdicts = cls.verdict_by_position(tiny, pair)
    assert len(verdicts) == len(pair)
    assert verdicts[0] == pytest.approx(tiny.next_sentence("Owls hunt at night", "The dog").probability, abs=1e-5)


def test_each_change_to_the_separator_is_what_its_name_says(tiny, pair):
    found = {
        name: (" ".join(verdict.encoding.texts[1:-1]), "".join(map(str, verdict.encoding.segments)))
        for name, verdict in sep.tamper(tiny, pair).items()
    }
    assert found == {
        "intact": ("owls hunt at night [SEP] the dog", "000000111"),
        "removed": ("owls hunt at night the dog", "00000111"),
        "moved": ("owls hunt [SEP] at night the dog", "000011111"),
        "one segment": ("owls hunt at night [SEP] the dog", "000000000"),
        "neither": ("owls hunt at night the dog", "00000000"),
    }


@pytest.mark.parametrize(("changed", "blind"), [("Owls hunt at Paris.", "left"), ("Boats hunt at night.", "right")])
def test_a_hidden_side_has_no_effect_on_the_guess(tiny, sentence, changed, blind):
    before, after = (mask.hide_context(tiny, each, 2) for each in (sentence, tiny.attention(changed).encoding))
    same = [
        side
        for side in before
        if before[side].truth_probability == pytest.approx(after[side].truth_probability, rel=1e-5)
    ]
    assert same == [blind]


def test_the_slot_is_shown_masked_replaced_and_kept(tiny, sentence):
    checks = mask.fill_slot(tiny, sentence, 2)
    shown = {name: check.guess.encoding.texts[2] for name, check in checks.items()}
    assert (shown["masked"], shown["kept"]) == ("[MASK]", "hunt")
    assert shown["random"] not in ("[MASK]", "hunt")
    assert checks["kept"].agreement[2] == checks["kept"].guess.truth_probability


def test_the_sum_of_the_embeddings_is_what_the_first_norm_receives(tiny, pair):
    inputs = torch.tensor([pair.ids]), torch.tensor([pair.segments]), torch.arange(len(pair))
    embeddings = tiny.network.encoder.embeddings
    torch.testing.assert_close(embeddings.norm(embedding_parts(tiny, pair)["sum"]), embeddings(*inputs)[0])


def test_whole_words_cannot_read_rare_words_or_chinese(tiny):
    read = readings(tiny.tokenizer, "the dogs 潮水")
    assert {kind: " ".join(token.text for token in each.tokens) for kind, each in read.items()} == {
        "character": "t h e d o g s 潮 水",
        "wordpiece": "the dog ##s 潮 水",
        "word": "the [UNK] [UNK]",
    }
    assert read["character"].vocabulary_size < read["word"].vocabulary_size < read["wordpiece"].vocabulary_size


def test_one_word_starts_as_one_vector_and_moves_apart(tiny):
    meanings = word_meanings(tiny, "The Bank shut.\n\nThe bank of the river.\n潮水退了", "bank，退")
    assert [use.word for use in meanings.uses] == ["Bank", "bank", "退"]
    assert meanings.cosines[0, 0, 1] == pytest.approx(1)
    assert meanings.cosines[-1, 0, 1] < 0.9999
    # Three points lie in a plane, so the map keeps their distances.
    torch.testing.assert_close(torch.pdist(meanings.flat_maps[2]), torch.pdist(meanings.vectors[2]))


def test_a_words_own_embedding_is_its_nearest_neighbour(tiny):
    vector = tiny.network.encoder.embeddings.token(torch.tensor(tiny.tokenizer.ids(["bank"])[0]))
    assert neighbours(tiny, vector / vector.norm())[0][0] == ("bank", pytest.approx(1))


@pytest.mark.parametrize(
    ("sentences", "said"), [("A dog.", "from 2 to 8 sentences"), ("A dog.\nTwo dogs.", "Sentence 2")]
)
def test_word_meaning_says_what_is_missing(tiny, sentences, said):
    with pytest.raises(InputError, match=said):
        word_meanings(tiny, sentences, "dog")
