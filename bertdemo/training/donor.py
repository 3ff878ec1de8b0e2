"""A published masked-word model, re-dressed in our vocabulary so that it can be cut down."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional as F

from bertdemo.model import hub
from bertdemo.model.checkpoint import CONFIG, WEIGHTS, open_model, open_tokenizer, read_json
from bertdemo.model.config import Config, Head, Shape
from bertdemo.model.heads import Network
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import CONTINUATION, SPECIAL_TOKENS
from bertdemo.training.cutting import least_squares

_DISTILBERT_NAMES = {
    r"distilbert\.embeddings\.word_embeddings": "encoder.embeddings.token",
    r"distilbert\.embeddings\.position_embeddings": "encoder.embeddings.position",
    r"distilbert\.embeddings\.LayerNorm": "encoder.embeddings.norm",
    r"distilbert\.transformer\.layer": "encoder.layers",
    "q_lin": "query",
    "k_lin": "key",
    "v_lin": "value",
    "out_lin": "output",
    "sa_layer_norm": "attention_norm",
    r"ffn\.lin1": "feed_forward.expand",
    r"ffn\.lin2": "feed_forward.contract",
    "output_layer_norm": "feed_forward_norm",
    "vocab_transform": "heads.mask.transform",
    "vocab_layer_norm": "heads.mask.norm",
    r"vocab_projector\.bias": "heads.mask.bias",
}
_TOKENS, _BIAS = "encoder.embeddings.token.weight", "heads.mask.bias"
_PIECED_TOKEN_PENALTY = 3.0  # a mean of common pieces would otherwise be guessed as often as they are


@dataclass(frozen=True)
class Donors:
    encoder: str  # a DistilBERT
    english_words: str  # a BERT that has the everyday words which the first one lacks


@torch.no_grad()
def open_donor(donors: Donors, tokenizer: Tokenizer, texts: Sequence[str]) -> Network:
    folder = hub.download(donors.encoder)
    stored, weights = read_json(folder / CONFIG), {}
    for name, tensor in safetensors.torch.load_file(folder / WEIGHTS).items():
        for theirs, ours in _DISTILBERT_NAMES.items():
            name = re.sub(theirs, ours, name)
        weights[name] = tensor
    table, found = _token_table(weights, open_tokenizer(folder), tokenizer, texts)

    english, english_tokenizer = open_model(hub.locate(donors.english_words))
    english_table, in_english = _token_table(english.state_dict(), english_tokenizer, tokenizer, texts)
    in_english &= torch.tensor([tokenizer.spelling(token).isascii() for token in range(tokenizer.size)])
    shared, borrowed = found & in_english, ~found & in_english
    table[borrowed] = F.linear(english_table[borrowed], *least_squares(english_table[shared], table[shared], 0.03))
    table[~found & ~borrowed, -1] -= _PIECED_TOKEN_PENALTY

    shape = Shape(stored["n_layers"], stored["dim"], stored["n_heads"], stored["hidden_dim"])
    donor = Network(
        Config(replace(shape, max_tokens=stored["max_position_embeddings"]), tokenizer.size, {"mask": Head()})
    )
    weights |= {
        _TOKENS: table[:, :-1],
        _BIAS: table[:, -1],
        "encoder.embeddings.segment.weight": torch.zeros(2, shape.hidden_size),
    }
    donor.load_state_dict({name: weights[name] for name in donor.state_dict()})
    return donor.eval()


def _token_table(
    weights: dict[str, Tensor], theirs: Tokenizer, ours: Tokenizer, texts: Sequence[str]
) -> tuple[Tensor, Tensor]:
    """An embedding and an output bias for each of our tokens, and whether the donor has that token.

    Our "paris" blends the donor's "paris", "Paris" and "PARIS" by how common each is.
    A token that the donor lacks takes the mean of its pieces there.
    """
    source = torch.cat([weights[_TOKENS], weights[_BIAS][:, None]], dim=1)
    counts = Counter(token for ids in theirs.ids(texts) for token in ids)
    spellings = defaultdict(list)
    for token in range(theirs.size):
        text = theirs.spelling(token)
        spellings[
            text if text in SPECIAL_TOKENS else "".join(ours.backend.normalizer.normalize_str(text).split())
        ].append(token)
    rows, found = [], []
    for text in map(ours.spelling, range(ours.size)):
        found.append(text in spellings)
        if found[-1]:
            shares = torch.tensor([counts[token] + 1.0 for token in spellings[text]])
            rows.append(shares / shares.sum() @ source[spellings[text]])
        else:
            # A leading "q" makes the donor spell the rest as inner pieces.
            inner = text.startswith(CONTINUATION)
            pieces = theirs.ids(["q" + text[2:] if inner else text])[0][inner:]
            rows.append(source[pieces or [theirs.unk.id]].mean(dim=0))
    return torch.stack(rows), torch.tensor(found)
