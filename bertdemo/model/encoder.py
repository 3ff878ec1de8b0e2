"""BERT's encoder: embeddings, then layers of attention and feed-forward.

Shapes:  B batch   T tokens   H hidden size   A attention heads   D = H / A, the size of one head
"""

import math
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bertdemo.model.config import Config


@dataclass
class Trace:
    """What one forward pass saw. The caller owns it; the modules remember nothing."""

    embeddings: dict[str, Tensor] = field(default_factory=dict)  # token, segment, position: (B, T, H)
    hidden: list[Tensor] = field(default_factory=list)  # before the first layer, then after each: (B, T, H)
    queries: list[Tensor] = field(default_factory=list)  # for each layer: (B, A, T, D)
    keys: list[Tensor] = field(default_factory=list)  # for each layer: (B, A, T, D)

    def attention(self, layer: int, visible: Tensor | None = None) -> Tensor:
        return attention_weights(self.queries[layer], self.keys[layer], visible)


def attention_weights(query: Tensor, key: Tensor, visible: Tensor | None = None) -> Tensor:
    """How much each token looks at each token that it may see. Every row sums to 1."""
    scores = query / math.sqrt(query.size(-1)) @ key.mT  # (B, A, T, T)
    if visible is not None:
        scores = scores.masked_fill(~visible[:, None], -math.inf)
    return scores.softmax(dim=-1)


def attend(query: Tensor, key: Tensor, value: Tensor, visible: Tensor | None) -> Tensor:
    """`attention_weights(query, key, visible) @ value`, in a kernel that never stores the weights."""
    return F.scaled_dot_product_attention(query, key, value, None if visible is None else visible[:, None])


class Embeddings(nn.Module):
    """A token enters as the sum of three learned vectors: what it is, in which sentence, and where."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        size = config.shape.hidden_size
        self.token = nn.Embedding(config.vocab_size, size)
        self.segment = nn.Embedding(config.segments, size)
        self.position = nn.Embedding(config.shape.max_tokens, size)
        self.norm = nn.LayerNorm(size, config.norm_epsilon)
        self.dropout = nn.Dropout(0.0)  # the trainer sets the rate

    def forward(self, ids: Tensor, segments: Tensor, positions: Tensor, trace: Trace | None = None) -> Tensor:
        token, segment, position = self.token(ids), self.segment(segments), self.position(positions)
        if trace:
            trace.embeddings = {"token": token, "segment": segment, "position": position}
        return self.dropout(self.norm(token + segment + position))  # (B, T, H)


class SelfAttention(nn.Module):
    """Each token asks (query), each token advertises (key), and good matches pass on their value."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        size = config.shape.hidden_size
        self.heads = config.shape.attention_heads
        self.query, self.key, self.value, self.output = (nn.Linear(size, size) for _ in range(4))

    def forward(self, asking: Tensor, hidden: Tensor, visible: Tensor | None, trace: Trace | None = None) -> Tensor:
        return self.output(self.blend(asking, hidden, visible, trace))

    def blend(self, asking: Tensor, hidden: Tensor, visible: Tensor | None, trace: Trace | None = None) -> Tensor:
        query, key, value = self.project(asking, hidden)
        if trace:
            trace.queries.append(query if asking is hidden else self._split_heads(self.query(hidden)))
            trace.keys.append(key)
        return attend(query, key, value, visible).transpose(1, 2).flatten(2)  # (B, A, T, D) -> (B, T, H)

    def project(self, asking: Tensor, hidden: Tensor) -> tuple[Tensor, ...]:
        return tuple(map(self._split_heads, (self.query(asking), self.key(hidden), self.value(hidden))))

    def _split_heads(self, vectors: Tensor) -> Tensor:
        return vectors.unflatten(-1, (self.heads, -1)).transpose(1, 2)  # (B, T, H) -> (B, A, T, D)


class FeedForward(nn.Module):
    """Work on each token alone, with what attention has gathered for it."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.expand = nn.Linear(config.shape.hidden_size, config.shape.feed_forward_size)
        self.contract = nn.Linear(config.shape.feed_forward_size, config.shape.hidden_size)

    def forward(self, hidden: Tensor) -> Tensor:
        return self.contract(F.gelu(self.expand(hidden)))


class Layer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.attention = SelfAttention(config)
        self.attention_norm = nn.LayerNorm(config.shape.hidden_size, config.norm_epsilon)
        self.feed_forward = FeedForward(config)
        self.feed_forward_norm = nn.LayerNorm(config.shape.hidden_size, config.norm_epsilon)
        self.dropout = nn.Dropout(0.0)  # the trainer sets the rate

    def forward(self, asking: Tensor, hidden: Tensor, visible: Tensor | None, trace: Trace | None = None) -> Tensor:
        """Update the `asking` tokens, normally all of `hidden`, by letting them look at `hidden`."""
        informed = self.attention_norm(asking + self.dropout(self.attention(asking, hidden, visible, trace)))
        return self.feed_forward_norm(informed + self.dropout(self.feed_forward(informed)))


class Encoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.embeddings = Embeddings(config)
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.shape.layers))

    def forward(
        self,
        ids: Tensor,  # (B, T)
        segments: Tensor,  # (B, T)
        positions: Tensor | None = None,  # (B, T); by default 0, 1, 2, ...
        visible: Tensor | None = None,  # (B, T or 1, T): may this row's token look at that column's?
        read_at: list[int] | None = None,
        trace: Trace | None = None,
    ) -> Tensor:
        """Return one vector a token, (B, T, H), or only those at the positions `read_at`."""
        if positions is None:
            positions = torch.arange(ids.size(1), device=ids.device).expand_as(ids)
        hidden = self.embeddings(ids, segments, positions, trace)
        for depth, layer in enumerate(self.layers, start=1):
            if trace:
                trace.hidden.append(hidden)
            # No later layer looks at the last one's output, so it need only update what is read.
            asking = hidden[:, read_at] if read_at is not None and depth == len(self.layers) else hidden
            hidden = layer(asking, hidden, visible, trace)
        if trace:
            trace.hidden.append(hidden)
        return hidden
