"""AdamW, with Muon for the layers' matrices where a recipe asks for it."""

from typing import Any

import torch
from torch import Tensor, nn

from bertdemo.model.heads import Network
from bertdemo.training.recipes import Recipe

_MAX_GRADIENT_NORM = 1.0
_WORD_BIAS_RATE = 10  # these are log frequencies, far larger than any other weight
_MUON_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Optimiser:
    def __init__(self, network: Network, recipe: Recipe) -> None:
        self.recipe = recipe
        self.parameters = list(network.parameters())
        self.muon_matrices: list[Tensor] = []
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, parameter in network.named_parameters():
            in_layers, is_matrix = name.startswith("encoder.layers"), parameter.ndim == 2
            if recipe.muon and in_layers and is_matrix:
                self.muon_matrices.append(parameter)
                continue
            rate = recipe.learning_rate if in_layers else recipe.outer_learning_rate
            rate *= _WORD_BIAS_RATE if name == "heads.mask.bias" else 1
            groups.setdefault((rate, recipe.weight_decay * is_matrix), []).append(parameter)
        self.adam = torch.optim.AdamW(
            [{"params": group, "peak": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
            betas=(0.9, 0.98),
            eps=1e-6,
            fused=True,
        )
        self._muon_state: dict[Tensor, dict[str, Tensor]] = {matrix: {} for matrix in self.muon_matrices}

    def state_of(self, parameter: Tensor) -> dict[str, Any]:
        return self._muon_state[parameter] if parameter in self._muon_state else self.adam.state[parameter]

    @torch.no_grad()
    def step(self, share_of_peak_rate: float) -> None:
        nn.utils.clip_grad_norm_(self.parameters, _MAX_GRADIENT_NORM)
        for group in self.adam.param_groups:
            group["lr"] = group["peak"] * share_of_peak_rate
        self.adam.step()
        for matrix in self.muon_matrices:
            self._muon_step(matrix, self.recipe.learning_rate * share_of_peak_rate)
        for parameter in self.parameters:
            parameter.grad = None

    def _muon_step(self, matrix: Tensor, rate: float) -> None:
        assert matrix.grad is not None
        momentum = self._muon_state[matrix].setdefault("momentum", torch.zeros_like(matrix))
        momentum.lerp_(matrix.grad, 1 - _MUON_MOMENTUM)
        update = _orthogonalised(matrix.grad.lerp(momentum, _MUON_MOMENTUM))
        # This scale gives the update the size of one of Adam's, so that rates carry over.
        matrix.mul_(1 - rate * self.recipe.weight_decay).sub_(update, alpha=0.2 * rate * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring every singular value near 1, so that rare directions are learned as fast as common ones."""
    if matrix.size(0) > matrix.size(1):
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    result = (matrix / (matrix.norm() + 1e-7)).to(torch.bfloat16 if matrix.is_cuda else matrix.dtype)
    for _ in range(5):
        gram = result @ result.T
        result = torch.addmm(result, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), result, beta=linear)
    return result
