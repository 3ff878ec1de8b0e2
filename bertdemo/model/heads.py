"""Six small heads on one encoder. Each turns output vectors into scores."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bertdemo.model.config import Config, HeadName
from bertdemo.model.encoder import Encoder

CLS_HEADS: tuple[HeadName, ...] = ("next_sentence", "sentiment", "inference")


class MaskedWordHead(nn.Module):
    """Score each word by how well its own input embedding matches the output vector."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.transform = nn.Linear(config.shape.hidden_size, config.shape.hidden_size)
        self.norm = nn.LayerNorm(config.shape.hidden_size, config.norm_epsilon)
        self.bias = nn.Parameter(torch.zeros(config.vocab_size))

    def forward(self, vectors: Tensor, token_embeddings: Tensor) -> Tensor:
        return self.match(self.norm(F.gelu(self.transform(vectors))), token_embeddings)

    def match(self, vectors: Tensor, token_embeddings: Tensor) -> Tensor:
        return F.linear(vectors, token_embeddings, self.bias)  # (..., H) -> (..., vocabulary)


class Network(nn.Module):
    """The encoder, and whichever heads its config names."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config)
        self.heads = nn.ModuleDict({name: _new_head(name, config) for name in config.heads})
        if any(name in config.heads for name in CLS_HEADS):
            self.pooler = nn.Linear(config.shape.hidden_size, config.shape.hidden_size)

    @property
    def masked_word_head(self) -> MaskedWordHead:
        return cast(MaskedWordHead, self.heads["mask"])

    def scores(self, head: HeadName, vectors: Tensor) -> Tensor:
        """Apply one head to vectors (..., H). A softmax turns the scores into probabilities."""
        if head == "mask":
            return self.heads[head](vectors, self.encoder.embeddings.token.weight)
        if head in CLS_HEADS:
            vectors = self.pooler(vectors).tanh()
        return self.heads[head](vectors)

    def randomise(self, generator: torch.Generator) -> None:
        """BERT's starting point: small random weights and zero biases."""
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=0.02, generator=generator)
            if isinstance(module, nn.Linear):
                nn.init.zeros_(module.bias)


def _new_head(name: HeadName, config: Config) -> nn.Module:
    if name == "mask":
        return MaskedWordHead(config)
    # The answer head is two vectors: one finds where the answer starts, one where it ends.
    outputs = 2 if name == "answer" else len(config.heads[name].labels)
    return nn.Linear(config.shape.hidden_size, outputs)
