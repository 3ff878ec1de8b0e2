"""The same sums, sooner: a faster matrix product for serving a model that was saved in float16.

A short input spends most of its time fetching weights from memory. FBGEMM keeps them in float16, laid out in the order
that it reads them, and still multiplies and adds in float32, so nothing is rounded that the file had not rounded.
"""

import torch
from torch import Tensor, nn

from bertdemo.model.heads import MaskedWordHead, Network


class PackedLinear(nn.Module):
    """Computes what `linear` does, but cannot be trained. `weight` stays, for counting and saving."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(linear.weight.half(), requires_grad=False), linear.bias
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight, linear.bias)

    def forward(self, vectors: Tensor) -> Tensor:
        return _product(vectors, self._packed)


class PackedMaskedWordHead(MaskedWordHead):
    def __init__(self, head: MaskedWordHead, token_embeddings: Tensor) -> None:
        nn.Module.__init__(self)
        self.transform, self.norm, self.bias = head.transform, head.norm, head.bias
        self._packed = torch.ops.quantized.linear_prepack_fp16(token_embeddings, head.bias)

    def match(self, vectors: Tensor, token_embeddings: Tensor) -> Tensor:
        return _product(vectors, self._packed)


def pack(network: Network) -> Network:
    """Swap the large products in place. FBGEMM needs an x86 CPU, and float32 weights would lose digits."""
    if torch.backends.quantized.engine != "x86" or not all(map(_fits_float16, network.parameters())):
        return network
    for layer in network.encoder.layers:
        for name, module in list(layer.named_modules()):
            if isinstance(module, nn.Linear):
                layer.set_submodule(name, PackedLinear(module))
    if "mask" in network.heads:
        network.heads["mask"] = PackedMaskedWordHead(network.masked_word_head, network.encoder.embeddings.token.weight)
    return network


def _product(vectors: Tensor, packed: torch.ScriptObject) -> Tensor:
    if vectors.dim() == 1:  # the kernel takes only rows
        return _product(vectors[None], packed)[0]
    return torch.ops.quantized.linear_dynamic_fp16(vectors, packed)


def _fits_float16(weights: Tensor) -> bool:
    return all(torch.equal(part.half().float(), part) for part in weights.split(1024))
