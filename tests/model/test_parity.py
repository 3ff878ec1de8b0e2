"""Our encoder against `transformers`, on the same weights."""

import json

import pytest
import safetensors.torch
import torch
import transformers

import bertdemo
from bertdemo.model.checkpoint import open_model, open_network
from bertdemo.model.encoder import Trace
from bertdemo.tasks.bert import Bert
from bertdemo.tasks.next_sentence import read_pair

TOLERANCE = 1e-4
PAIR = "Owls hunt at night. 潮水退了。", "Năm chiếc thuyền rời Huế, and the giraffe left."


@pytest.fixture(scope="module")
def theirs(tiny_folder):
    return transformers.BertForPreTraining.from_pretrained(tiny_folder, attn_implementation="eager").requires_grad_(
        False
    )


@pytest.fixture(params=["as served", "as trained"])
def ours(request, tiny, tiny_folder):
    return tiny if request.param == "as served" else Bert(*open_model(tiny_folder))


def encoded(model):
    return model.frame(*read_pair(model, *PAIR))


def published(folder, tiny, architecture, **settings):
    """Save a random `transformers` model as publishers do, with a plain vocab.txt."""
    sizes = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 3, "intermediate_size": 40}
    config = transformers.BertConfig(vocab_size=tiny.tokenizer.size, attn_implementation="eager", **sizes, **settings)
    model = getattr(transformers, architecture)(config).eval().requires_grad_(False)
    generator = torch.Generator().manual_seed(0)
    for parameter in model.parameters():
        parameter.add_(0.2 * torch.randn(parameter.shape, generator=generator))
    model.save_pretrained(folder)
    words = map(tiny.tokenizer.spelling, range(tiny.tokenizer.size))
    (folder / "vocab.txt").write_text("\n".join(words), encoding="utf-8")
    return model


def test_embeddings_layers_attention_and_pre_training_heads_match(ours, theirs, differences):
    found = differences(ours, theirs, encoded(ours))
    assert set(found) == {"hidden 0", "hidden 1", "hidden 2", "attention 0", "attention 1", "mask", "next_sentence"}
    assert max(found.values()) < TOLERANCE, found


def test_each_embedding_and_the_pooler_match(ours, theirs):
    encoding = encoded(ours)
    ids, segments = torch.tensor([encoding.ids]), torch.tensor([encoding.segments])
    vectors = ours.encode(encoding, trace=(trace := Trace()))
    tables = theirs.bert.embeddings
    assert torch.equal(trace.embeddings["token"], tables.word_embeddings(ids))
    assert torch.equal(trace.embeddings["segment"], tables.token_type_embeddings(segments))
    assert torch.equal(trace.embeddings["position"][0], tables.position_embeddings.weight[: len(encoding)])
    pooled = theirs.bert(ids, token_type_ids=segments).pooler_output
    torch.testing.assert_close(ours.network.pooler(vectors[:1]).tanh(), pooled, atol=TOLERANCE, rtol=0)


def test_a_padded_batch_with_its_own_positions_matches(ours, theirs):
    generator = torch.Generator().manual_seed(0)
    ids, segments, positions = (torch.randint(top, (3, 9), generator=generator) for top in (100, 2, 512))
    real = torch.arange(9) < torch.tensor([[9], [4], [1]])
    expected = theirs.bert(ids, attention_mask=real.long(), token_type_ids=segments, position_ids=positions)
    found = ours.network.encoder(ids, segments, positions, real[:, None])
    torch.testing.assert_close(found, expected.last_hidden_state, atol=TOLERANCE, rtol=0)


def test_reading_a_few_positions_gives_the_same_vectors_and_attention(ours):
    whole, part = Trace(), Trace()
    vectors = ours.encode(encoded(ours), trace=whole)
    torch.testing.assert_close(ours.encode(encoded(ours), read_at=[3, 0], trace=part), vectors[[3, 0]])
    torch.testing.assert_close(part.attention(1), whole.attention(1))


def test_transformers_tokenises_our_folder_as_we_do(tiny, tiny_folder):
    inputs = transformers.AutoTokenizer.from_pretrained(tiny_folder)(*PAIR)
    assert (inputs["input_ids"], inputs["token_type_ids"]) == (encoded(tiny).ids, encoded(tiny).segments)


@pytest.mark.parametrize("text", ["Owls hunt at [MASK].", "潮水[MASK]了。", "Tôi rất [MASK], khỏe."])
def test_the_fill_mask_pipeline_gives_our_predictions(tiny, tiny_folder, text):
    guesses = transformers.pipeline("fill-mask", str(tiny_folder), device="cpu")(text, top_k=10)
    words = [guess for guess in guesses if tiny.tokenizer.is_word(guess["token"])][:5]
    candidates = tiny.fill_mask(text).masks[0].candidates
    assert [each.token for each in candidates] == [tiny.tokenizer.spelling(word["token"]) for word in words]
    assert [each.probability for each in candidates] == pytest.approx([word["score"] for word in words], abs=TOLERANCE)


@pytest.mark.parametrize(
    ("architecture", "labels", "heads"),
    [
        ("BertModel", (), []),
        ("BertForMaskedLM", (), ["mask"]),
        ("BertForPreTraining", (), ["mask", "next_sentence"]),
        ("BertForQuestionAnswering", (), ["answer"]),
        ("BertForTokenClassification", ("O", "B-PER", "I-PER"), ["tag"]),
        ("BertForSequenceClassification", tuple(f"{stars} stars" for stars in range(12)), ["sentiment"]),
        ("BertForSequenceClassification", ("CONTRADICTION", "NEUTRAL", "ENTAILMENT"), ["inference"]),
        ("BertForSequenceClassification", ("relevance",), []),
    ],
)
def test_standard_checkpoints_load_with_their_heads_and_labels(
    tmp_path, tiny, differences, architecture, labels, heads
):
    theirs = published(tmp_path, tiny, architecture, **({"id2label": dict(enumerate(labels))} if labels else {}))
    ours = bertdemo.load(tmp_path)
    assert list(ours.heads) == heads
    if labels and heads:
        assert ours.head(heads[0]).labels == labels
    found = differences(ours, theirs, encoded(ours))
    assert set(heads) <= set(found)
    assert max(found.values()) < TOLERANCE, found


@pytest.mark.parametrize(("lower", "expected"), [(True, ["owls"]), (False, ["[UNK]"])])
def test_a_published_vocabulary_keeps_its_own_case_rule(tmp_path, tiny, lower, expected):
    published(tmp_path, tiny, "BertModel")
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": lower}))
    assert bertdemo.load(tmp_path).attention("Owls").tokens[1:-1] == expected


def test_the_old_names_for_the_norms_load(tmp_path, tiny):
    theirs = published(tmp_path, tiny, "BertModel")
    tensors = {
        name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): tensor
        for name, tensor in theirs.state_dict().items()
    }
    safetensors.torch.save_file(tensors, tmp_path / "model.safetensors")
    assert torch.equal(open_network(tmp_path).encoder.embeddings.norm.bias, theirs.embeddings.LayerNorm.bias)
