"""The same sums, sooner: a faster matrix product for serving a model that was saved in float16.

A short input spends most of its time fetching weights from memory. FBGEMM keeps them in float16, laid out in the order
that it reads them, and still multiplies and adds in float32, so nothing is rounded that the file had not rounded.
"""

from typing import cast

import torch
from torch import Tensor, nn

from bertdemo.model.encoder import SelfAttention
from bertdemo.model.heads import MaskedWordHead, Network


class PackedLinear(nn.Module):
    """Computes what `nn.Linear` does, but cannot be trained or saved. `weight` keeps only its shape, for counting."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = (nn.Parameter(each, requires_grad=False) for each in (weight.to("meta"), bias))
        self._packed = torch.ops.quantized.linear_prepack_fp16(weight.float(), bias.float())

    def forward(self, vectors: Tensor) -> Tensor:
        return _product(vectors, self._packed)


class PackedAttention(SelfAttention):
    """Queries, keys and values in one product, for a layer in which every token asks."""

    def __init__(self, attention: SelfAttention) -> None:
        nn.Module.__init__(self)
        self.heads, self.output = attention.heads, attention.output
        parts = attention.query, attention.key, attention.value
        self.all = PackedLinear(torch.cat([part.weight for part in parts]), torch.cat([part.bias for part in parts]))

    def project(self, asking: Tensor, hidden: Tensor) -> tuple[Tensor, ...]:
        return self.all(hidden).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()


class HalfEmbedding(nn.Embedding):
    """Stores float16, and gives float32."""

    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).float()


class PackedMaskedWordHead(MaskedWordHead):
    def __init__(self, head: MaskedWordHead, token_embeddings: Tensor) -> None:
        nn.Module.__init__(self)
        self.transform, self.norm, self.bias = head.transform, head.norm, head.bias
        self._packed = torch.ops.quantized.linear_prepack_fp16(token_embeddings.float(), head.bias.float())

    def match(self, vectors: Tensor, token_embeddings: Tensor) -> Tensor:
        return _product(vectors, self._packed)


def pack(network: Network) -> Network:
    """Swap the large products in place. FBGEMM needs an x86 CPU, and float32 weights would lose digits."""
    if torch.backends.quantized.engine != "x86" or not all(map(_fits_float16, network.parameters())):
        return network.float()
    for layer in network.encoder.layers:
        if layer is not network.encoder.layers[-1]:
            layer.attention = PackedAttention(cast(SelfAttention, layer.attention))
        for name, module in list(layer.named_modules()):
            if isinstance(module, nn.Linear):
                layer.set_submodule(name, PackedLinear(module.weight, module.bias))
    words = network.encoder.embeddings.token.weight.to(torch.float16, copy=True)  # or the file would stay in memory
    if "mask" in network.heads:
        network.heads["mask"] = PackedMaskedWordHead(network.masked_word_head, words)
    network.float().encoder.embeddings.token = HalfEmbedding.from_pretrained(words)
    return network


def _product(vectors: Tensor, packed: torch.ScriptObject) -> Tensor:
    if vectors.dim() == 1:  # the kernel takes only rows
        return _product(vectors[None], packed)[0]
    return torch.ops.quantized.linear_dynamic_fp16(vectors, packed)


def _fits_float16(weights: Tensor) -> bool:
    return weights.dtype == torch.float16 or all(part.half().to(part).equal(part) for part in weights.split(1024))
