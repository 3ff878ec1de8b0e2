"""Cut a trained BERT down to a narrower one of the same depth, without gradients.

The hidden vectors are projected onto their main directions, and the least useful attention heads
and feed-forward units are dropped. Block by block, least squares then refits what is left so that
the small model's vectors track the large one's on a sample of text.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bertdemo.model.encoder import Layer, Trace
from bertdemo.model.heads import Network
from bertdemo.training.batches import IGNORED, Batch

# A norm's gain acts on each axis alone, so the axes where it is unusual cannot be mixed with others.
_UNMIXED_AXES = 32
_NEARLY_LINEAR_GELU = 2.0


def least_squares(inputs: Tensor, targets: Tensor, ridge: float = 1e-3) -> tuple[Tensor, Tensor]:
    """The weight and bias of the linear map that best takes `inputs` to `targets`."""
    input_mean, target_mean = inputs.mean(dim=0), targets.mean(dim=0)
    centred = inputs - input_mean
    weight = torch.linalg.solve(_gram(centred, ridge), (centred.T @ (targets - target_mean)).double()).float()
    return weight.T, target_mean - input_mean @ weight


@torch.no_grad()
def cut_down(large: Network, small: Network, sample: Batch, generator: torch.Generator) -> None:
    """Set the encoder and masked-word head of `small` to imitate `large`."""
    projection = _main_directions(large, sample, small.config.shape.hidden_size, generator)
    theirs, ours = large.encoder.embeddings, small.encoder.embeddings
    ours.token.weight.copy_(theirs.token.weight @ projection)
    ours.position.weight.copy_(theirs.position.weight[: ours.position.num_embeddings] @ projection)
    ours.segment.weight.mul_(0.4)
    wide = theirs(sample.ids, sample.segments, sample.positions)
    summed = ours.token(sample.ids) + ours.segment(sample.segments) + ours.position(sample.positions)
    narrow = _fit_norm(ours.norm, summed, wide @ projection)
    for large_layer, small_layer in zip(large.encoder.layers, small.encoder.layers, strict=True):
        assert isinstance(large_layer, Layer) and isinstance(small_layer, Layer)
        wide, narrow = _cut_attention(large_layer, small_layer, wide, narrow, sample.visible, projection)
        wide, narrow = _cut_feed_forward(large_layer, small_layer, wide, narrow, projection)
    positions, labels = sample.targets["mask"]
    rows, slots = (labels != IGNORED).nonzero(as_tuple=True)
    _cut_masked_word_head(large, small, wide[rows, positions[rows, slots]], narrow[rows, positions[rows, slots]])


def _main_directions(large: Network, sample: Batch, size: int, generator: torch.Generator) -> Tensor:
    trace, part = Trace(), slice(None, None, 4)
    large.encoder(sample.ids[part], sample.segments[part], sample.positions[part], sample.visible[part], trace=trace)
    # The token embeddings count twice, because the masked-word head reads them too.
    covariances = [_flat(vectors).T.cov() for vectors in (*trace.hidden, *[trace.embeddings["token"]] * 2)]
    covariance = torch.stack([each / each.trace() for each in covariances]).sum(dim=0)
    gains = torch.stack([norm.weight for norm in large.encoder.layers.modules() if isinstance(norm, nn.LayerNorm)])
    oddness = (gains / gains.median(dim=1, keepdim=True).values).abs().clamp_min(0.01).log().square().sum(dim=0)
    unmixed_count = min(_UNMIXED_AXES, size // 4)
    unmixed, mixed = oddness.argsort(descending=True).tensor_split([unmixed_count])
    directions = torch.linalg.eigh(covariance[mixed][:, mixed]).eigenvectors[:, unmixed_count - size :]
    # A random rotation spreads the variance evenly over the new axes.
    rotation = torch.linalg.qr(torch.randn(size - unmixed_count, size - unmixed_count, generator=generator)).Q
    projection = torch.zeros(len(covariance), size)
    projection[unmixed, torch.arange(unmixed_count)] = 1
    projection[mixed, unmixed_count:] = directions @ rotation
    return projection


def _cut_attention(
    large: Layer, small: Layer, wide: Tensor, narrow: Tensor, visible: Tensor, projection: Tensor
) -> tuple[Tensor, Tensor]:
    theirs, ours = large.attention, small.attention
    blend = theirs.blend(wide, wide, visible)
    kept = _most_useful(blend, projection.T @ theirs.output.weight, ours.heads, group=wide.size(-1) // theirs.heads)
    _rewire([(theirs.query, ours.query), (theirs.key, ours.key), (theirs.value, ours.value)], kept, wide, narrow)
    summed = wide + theirs.output(blend)
    update = _fit_linear(ours.output, ours.blend(narrow, narrow, visible), summed @ projection - narrow)
    wide = large.attention_norm(summed)
    return wide, _fit_norm(small.attention_norm, narrow + update, wide @ projection)


def _cut_feed_forward(
    large: Layer, small: Layer, wide: Tensor, narrow: Tensor, projection: Tensor
) -> tuple[Tensor, Tensor]:
    theirs, ours = large.feed_forward, small.feed_forward
    units = F.gelu(theirs.expand(wide))
    kept = _most_useful(units, projection.T @ theirs.contract.weight, ours.expand.out_features)
    _rewire([(theirs.expand, ours.expand)], kept, wide, narrow)
    summed = wide + theirs.contract(units)
    update = _fit_linear(ours.contract, F.gelu(ours.expand(narrow)), summed @ projection - narrow)
    wide = large.feed_forward_norm(summed)
    return wide, _fit_norm(small.feed_forward_norm, narrow + update, wide @ projection)


def _cut_masked_word_head(large: Network, small: Network, wide: Tensor, narrow: Tensor) -> None:
    theirs, ours = large.masked_word_head, small.masked_word_head
    widen, _ = least_squares(small.encoder.embeddings.token.weight, large.encoder.embeddings.token.weight)
    target = theirs.norm(F.gelu(theirs.transform(wide))) @ widen
    # GELU acts on each axis alone and the axes have changed, so start where it is nearly a straight line.
    centred = (target - target.mean(dim=0)) / target.std(dim=0).mean()
    _fit_norm(ours.norm, F.gelu(_fit_linear(ours.transform, narrow, centred + _NEARLY_LINEAR_GELU, ridge=1e-2)), target)
    ours.bias.copy_(theirs.bias)


def _most_useful(features: Tensor, readout: Tensor, count: int, group: int = 1) -> Tensor:
    """Keep `count` groups of features, by dropping those that the others can best stand in for."""
    features = _flat(features)
    gram = _gram(features - features.mean(dim=0), ridge=1e-3)
    wanted = gram @ readout.T.double()
    alive = torch.arange(len(gram)).view(-1, group)
    while (groups := len(alive)) > count:
        inverse = torch.linalg.inv(gram[alive.flatten()][:, alive.flatten()])
        weights = (inverse @ wanted[alive.flatten()]).view(groups, group, -1)
        blocks = inverse.view(groups, group, groups, group).diagonal(dim1=0, dim2=2).permute(2, 0, 1)
        error_if_dropped = (weights * torch.linalg.solve(blocks, weights)).sum(dim=(1, 2))
        alive = alive[error_if_dropped.topk(max(count, groups - max(1, groups // 8))).indices.sort().values]
    return alive.flatten()


def _rewire(pairs: Sequence[tuple[nn.Linear, nn.Linear]], kept: Tensor, wide: Tensor, narrow: Tensor) -> None:
    """Make each small map give the `kept` outputs of its large one, from narrow vectors."""
    weight, bias = least_squares(_flat(narrow), _flat(wide), ridge=1e-4)
    for theirs, ours in pairs:
        ours.weight.copy_(theirs.weight[kept] @ weight)
        ours.bias.copy_(theirs.weight[kept] @ bias + theirs.bias[kept])


def _fit_linear(linear: nn.Linear, inputs: Tensor, targets: Tensor, ridge: float = 1e-3) -> Tensor:
    weight, bias = least_squares(_flat(inputs), _flat(targets), ridge)
    linear.weight.copy_(weight)
    linear.bias.copy_(bias)
    return linear(inputs)


def _fit_norm(norm: nn.LayerNorm, inputs: Tensor, targets: Tensor) -> Tensor:
    plain, targets = _flat(F.layer_norm(inputs, inputs.shape[-1:])), _flat(targets)
    norm.weight.copy_(((plain - plain.mean(dim=0)) * targets).mean(dim=0) / plain.var(dim=0))
    norm.bias.copy_(targets.mean(dim=0) - norm.weight * plain.mean(dim=0))
    return norm(inputs)


def _gram(centred: Tensor, ridge: float) -> Tensor:
    gram = (centred.T @ centred).double()
    return gram + ridge * gram.diagonal().mean() * torch.eye(len(gram))


def _flat(vectors: Tensor) -> Tensor:
    return vectors.flatten(end_dim=-2)
