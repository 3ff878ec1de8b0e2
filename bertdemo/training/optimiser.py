"""AdamW, with Muon for the layers' matrices where a recipe asks for it."""

from typing import Any, cast

import torch
from torch import Tensor, nn

from bertdemo.model.heads import Network
from bertdemo.training.recipes import Recipe

_MAX_GRADIENT_NORM = 1.0
_WORD_BIAS_RATE = 10  # these are log frequencies, far larger than any other weight
_EPSILON = 1e-6
_ONE_FOR_EACH_WORD = ("encoder.embeddings.token.weight", "heads.mask.bias")
_MUON_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Optimiser:
    def __init__(self, network: Network, recipe: Recipe) -> None:
        self.recipe = recipe
        self.parameters = list(network.parameters())
        self._muon_by_shape: dict[torch.Size, list[Tensor]] = {}
        self._muon_state: dict[Tensor, dict[str, Tensor]] = {}
        groups: dict[tuple[float, float, float], list[Tensor]] = {}
        for name, parameter in network.named_parameters():
            in_layers, is_matrix = name.startswith("encoder.layers"), parameter.ndim == 2
            if recipe.muon and in_layers and is_matrix:
                self._muon_by_shape.setdefault(parameter.shape, []).append(parameter)
                self._muon_state[parameter] = {}
                continue
            rate = recipe.learning_rate if in_layers else recipe.outer_learning_rate
            rate *= _WORD_BIAS_RATE if name == "heads.mask.bias" else 1
            epsilon = recipe.word_epsilon if name in _ONE_FOR_EACH_WORD else _EPSILON
            groups.setdefault((rate, recipe.weight_decay * is_matrix, epsilon), []).append(parameter)
        self.adam = torch.optim.AdamW(
            [
                {"params": group, "peak": rate, "weight_decay": decay, "eps": epsilon}
                for (rate, decay, epsilon), group in groups.items()
            ],
            betas=(0.9, 0.98),
            fused=True,
        )

    def state_of(self, parameter: Tensor) -> dict[str, Any]:
        return self._muon_state[parameter] if parameter in self._muon_state else self.adam.state[parameter]

    @torch.no_grad()
    def step(self, share_of_peak_rate: float) -> None:
        nn.utils.clip_grad_norm_(self.parameters, _MAX_GRADIENT_NORM)
        for group in self.adam.param_groups:
            group["lr"] = group["peak"] * share_of_peak_rate
        self.adam.step()
        for matrices in self._muon_by_shape.values():
            self._muon_step(matrices, self.recipe.learning_rate * share_of_peak_rate)
        for parameter in self.parameters:
            parameter.grad = None

    def _muon_step(self, matrices: list[Tensor], rate: float) -> None:
        """Matrices of one shape go together, because a GPU is slow to start each small operation."""
        gradients = [cast(Tensor, matrix.grad) for matrix in matrices]
        if not self._muon_state[matrices[0]]:
            self._muon_state |= {matrix: {"momentum": torch.zeros_like(matrix)} for matrix in matrices}
        momenta = [self._muon_state[matrix]["momentum"] for matrix in matrices]
        torch._foreach_lerp_(momenta, gradients, 1 - _MUON_MOMENTUM)
        updates = _orthogonalised(torch.stack(gradients).lerp_(torch.stack(momenta), _MUON_MOMENTUM))
        # This scale gives the update the size of one of Adam's, so that rates carry over.
        scale = 0.2 * max(matrices[0].shape) ** 0.5
        torch._foreach_mul_(matrices, 1 - rate * self.recipe.weight_decay)
        torch._foreach_sub_(matrices, updates.float().contiguous().unbind(), alpha=rate * scale)


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Bring every singular value near 1, so that rare directions are learned as fast as common ones."""
    if matrices.size(1) > matrices.size(2):
        return _orthogonalised(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    result = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    result = result.bfloat16() if result.is_cuda else result
    for _ in range(5):
        gram = result @ result.mT
        result = result.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), result, beta=linear)
    return result
