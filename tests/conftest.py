"""Models for every test: a tiny one with random weights, and the bundled one."""

import pytest
import torch
from hypothesis import settings

import bertdemo
from bertdemo.model.checkpoint import save_model
from bertdemo.model.config import INFERENCE_LABELS, NEXT_SENTENCE_LABELS, SENTIMENT_LABELS, Config, Head, Shape
from bertdemo.model.heads import Network
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import learn_vocabulary

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("repeatable")

TEXTS = [
    "Owls hunt at night. The dog bit the dog. We ate a very good cake today.",
    "The capital of France is Paris. What is the capital of Peru? The key is in the vase.",
    "Is it Mira? The shop shut. Five boats left the bank of the river. She went to the bank.",
    "Where is the key? Who left? It's a long way, and we walk.",
    "潮水退了。潮水落了。谁买了茶？昨天小林买了茶。今天天气很好，我们去公园。",
    "Năm chiếc thuyền rời Huế. Ồ, hôm nay tôi rất khỏe. Ai mua trà? ma má mà mả mã mạ",
]
# Seen once, so these are learned as single characters and never as words.
ALPHABET = "abcdefghijklmnopqrstuvwxyz 0123456789 !\"#$%&'()*+,-./:;<=>?@[\\]^_{|}~"
LANGUAGES = ("en", "vi", "zh")
HEADS = {
    "mask": Head(languages=LANGUAGES),
    "next_sentence": Head(NEXT_SENTENCE_LABELS, LANGUAGES),
    "answer": Head(languages=LANGUAGES, abstains=True),
    "sentiment": Head(SENTIMENT_LABELS, LANGUAGES),
    "tag": Head(tuple(f"{part}-{tag}" for tag in ("NOUN", "PUNCT", "VERB") for part in "BI"), LANGUAGES),
    "inference": Head(INFERENCE_LABELS, ("en",)),
}


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """A saved model with all six heads. Every weight is random and large, so that a mix-up changes the output."""
    tokenizer = Tokenizer(learn_vocabulary([*TEXTS, *TEXTS, ALPHABET], 500))
    network = Network(
        Config(Shape(layers=2, hidden_size=32, attention_heads=4, feed_forward_size=64), tokenizer.size, HEADS)
    )
    generator = torch.Generator().manual_seed(0)
    for name, parameter in network.named_parameters():
        torch.nn.init.normal_(parameter, mean=float(name.endswith("norm.weight")), std=0.2, generator=generator)
    folder = tmp_path_factory.mktemp("tiny")
    save_model(folder, network, tokenizer)
    return folder


@pytest.fixture(scope="session")
def tiny(tiny_folder):
    return bertdemo.load(tiny_folder)


@pytest.fixture(scope="session")
def bundled():
    return bertdemo.load()
