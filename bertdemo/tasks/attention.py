"""Where does each token look?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from bertdemo.errors import message
from bertdemo.model.encoder import Trace, attention_weights
from bertdemo.tasks.model import Model
from bertdemo.tasks.result import Result
from bertdemo.text.limits import is_blank

Floats = NDArray[np.float32]


@dataclass(frozen=True, repr=False, eq=False)
class Attention(Result):
    """Queries and keys are far smaller than the weights, which follow from them without the model."""

    queries: Tensor  # (layers, heads, tokens, head size)
    keys: Tensor

    @property
    def tokens(self) -> list[str]:
        return self.encoding.texts

    @cached_property
    def weights(self) -> Floats:
        """(layers, heads, tokens, tokens): how much each row's token looks at each column's."""
        layers, heads, tokens, _ = self.queries.shape
        weights = np.empty((layers, heads, tokens, tokens), dtype=np.float32)
        for layer in range(layers):
            weights[layer] = self.layer_weights(layer)
        return weights

    def layer_weights(self, layer: int) -> Floats:
        return attention_weights(self.queries[layer], self.keys[layer]).numpy()

    def head_weights(self, layer: int, head: int | None) -> Floats:
        """One head, or for None the mean of the layer's heads."""
        if head is None:
            return self.layer_weights(layer).mean(axis=0)
        return attention_weights(self.queries[layer, head], self.keys[layer, head]).numpy()

    def summary(self) -> str:
        layers, heads, tokens, _ = self.queries.shape
        return f"Attention of {layers} layers x {heads} heads over {tokens} tokens: {' '.join(self.tokens)}"


def attention(model: Model, text: str, second: str | None = None) -> Attention:
    texts = [model.tokenizer.read(text, message("text"), masks=True)]
    if second is not None and not (isinstance(second, str) and is_blank(second)):
        texts.append(model.tokenizer.read(second, message("second sentence"), masks=True))
    encoding, trace = model.frame(*texts), Trace()
    model.encode(encoding, read_at=[0], trace=trace)
    return Attention(torch.cat(trace.queries), torch.cat(trace.keys), encoding=encoding)
