"""One forward pass, and a loss for each head that the batch has targets for."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bertdemo.model.config import IS_NEXT, NOT_NEXT, HeadName
from bertdemo.model.heads import CLS_HEADS, Network
from bertdemo.training.batches import IGNORED, Batch
from bertdemo.training.recipes import LossName

_ORDER_TEMPERATURE = 4  # the signs of order are faint, and must be magnified to show beside those of topic


def focused_loss(scores: Tensor, labels: Tensor, focus: float) -> Tensor:
    """Learn most from the words that are within reach: the pseudo-spherical score, which a focus of 0 makes BERT's.

    Each word counts by its probability to the power `focus`. That alone would teach overconfidence, and
    sharpening the scores first cancels it. The value stays the cross-entropy, so that all runs' curves compare.
    """
    surprise = F.cross_entropy(scores / (1 - focus), labels, reduction="none")
    loss = -(-focus * surprise).exp().mean() / focus
    return loss - loss.detach() + F.cross_entropy(scores.detach(), labels)


class Objective(nn.Module):
    """The network with its losses.

    At first [CLS] comes out almost the same for every text, and the heads that read it stall.
    `standardise_cls` magnifies the differences. `finished` folds that into the pooler, so what is
    saved is a standard BERT.
    """

    def __init__(self, network: Network, standardise_cls: bool = False, word_focus: float = 0.0) -> None:
        super().__init__()
        self.network = network
        wanted = standardise_cls and hasattr(network, "pooler")
        size = network.config.shape.hidden_size
        self.cls_norm = nn.BatchNorm1d(size, 1e-3, 0.02, affine=False) if wanted else None
        self._word_loss: Callable[[Tensor, Tensor], Tensor] = (
            partial(focused_loss, focus=word_focus) if word_focus else F.cross_entropy
        )

    def forward(self, batch: Batch) -> dict[LossName, Tensor]:
        return {
            head: (self._word_loss if head == "mask" else F.cross_entropy)(scores, labels)
            for head, (scores, labels) in self.predict(batch).items()
        }

    def compile_for_gpu(self) -> None:
        """Fuse the parts that move the most memory. The layers are alike, so they share one compilation."""
        for layer in self.network.encoder.layers:
            layer.compile(dynamic=True)
        self._word_loss = torch.compile(self._word_loss, dynamic=True)

    def set_dropout(self, rate: float) -> None:
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = rate

    def predict(self, batch: Batch) -> dict[LossName, tuple[Tensor, Tensor]]:
        """Each head's scores, with the choices along axis 1, and the right choices."""
        targets = self._targets(batch)  # first, because it waits for whatever a GPU has been given
        hidden = self._encode(batch)
        vectors: dict[LossName, Tensor] = {
            head: hidden[rows, positions] for head, (rows, positions, _) in targets.items()
        }
        if len(batch.swaps):
            vectors["order"] = hidden[batch.swaps[..., 0], batch.swaps[..., 1]].flatten(0, 1)
        vectors |= self._standardised({name: vectors[name] for name in (*CLS_HEADS, "order") if name in vectors})
        predictions: dict[LossName, tuple[Tensor, Tensor]] = {
            head: (self.network.scores(head, vectors[head]), labels) for head, (*_, labels) in targets.items()
        }
        if len(batch.answers) and "answer" in self.network.heads:
            predictions["answer"] = self._answer_scores(hidden, batch), batch.answers[:, 2:]
        if "order" in vectors:
            scores = self.network.scores("next_sentence", vectors["order"]).unflatten(0, (-1, 2))
            leads = (scores[..., IS_NEXT] - scores[..., NOT_NEXT]) / _ORDER_TEMPERATURE
            predictions["order"] = leads, batch.swaps.new_zeros(len(leads))
        return predictions

    @torch.no_grad()
    def calibrate(self, batches: Iterable[Batch]) -> None:
        """Measure [CLS] under the present weights. Running averages lag behind weights that move fast."""
        if not self.cls_norm:
            return
        self.eval()
        found: list[Tensor] = []
        for batch in batches:
            hidden, targets = self._encode(batch), self._targets(batch)
            found += [hidden[targets[head][:2]] for head in CLS_HEADS if head in targets]
        if found:
            together = torch.cat(found).float()
            self.cls_norm.get_buffer("running_mean").copy_(together.mean(dim=0))
            self.cls_norm.get_buffer("running_var").copy_(together.var(dim=0, correction=0))

    @torch.no_grad()
    def finished(self) -> Network:
        if self.cls_norm and self.cls_norm.running_var is not None and self.cls_norm.running_mean is not None:
            pooler = self.network.pooler
            pooler.weight.div_((self.cls_norm.running_var + self.cls_norm.eps).sqrt())
            pooler.bias.sub_(pooler.weight @ self.cls_norm.running_mean)
            self.cls_norm = None
        return self.network.eval()

    def _encode(self, batch: Batch) -> Tensor:
        segments = batch.segments.clamp(max=self.network.config.segments - 1)
        return self.network.encoder(batch.ids, segments, batch.positions, batch.visible)

    def _targets(self, batch: Batch) -> dict[HeadName, tuple[Tensor, Tensor, Tensor]]:
        """The row, position and label of each target, without the padding."""
        targets = {}
        for head, (positions, padded_labels) in batch.targets.items():
            if head in self.network.heads:
                rows, slots = (padded_labels != IGNORED).nonzero(as_tuple=True)
                targets[head] = rows, positions[rows, slots], padded_labels[rows, slots]
        return targets

    def _standardised(self, vectors: dict[LossName, Tensor]) -> dict[LossName, Tensor]:
        if not (self.cls_norm and vectors):
            return {}
        together = torch.cat(list(vectors.values()))
        self.cls_norm.train(self.training and len(together) > 1)
        return dict(zip(vectors, self.cls_norm(together).split([len(part) for part in vectors.values()]), strict=True))

    def _answer_scores(self, hidden: Tensor, batch: Batch) -> Tensor:
        rows, owners = batch.answers[:, 0], batch.answers[:, 1:2]
        passage_or_cls = (batch.segments[rows] == 1) | (batch.positions[rows] == 0)
        allowed = (batch.owners[rows] == owners) & passage_or_cls  # (Q, T)
        scores = self.network.scores("answer", hidden)[rows]  # (Q, T, 2)
        return scores.masked_fill(~allowed[..., None], -math.inf)
