"""What a finished run prints: a few guesses, and each head's accuracy on seen and unseen data."""

from collections.abc import Iterator, Sequence
from itertools import batched, cycle, islice
from pathlib import Path
from random import Random

import torch

from bertdemo.model.checkpoint import open_network
from bertdemo.model.heads import Network
from bertdemo.training.batches import collate, pack
from bertdemo.training.data import Data
from bertdemo.training.examples import Example
from bertdemo.training.masking import Masking
from bertdemo.training.objective import Objective
from bertdemo.training.pairing import Pairing, draw_passage
from bertdemo.training.recipes import LossName
from bertdemo.training.sources import Source, Style, TextSource

_EXAMPLES_A_TASK = 200
_EXAMPLES_AT_ONCE = 16
_SENTENCES_SHOWN = 3
_TOKENS_SHOWN = 30
_MOST_TOKENS = 256


def summarise(folder: Path, data: Data) -> Iterator[str]:
    """Lines about the model as it was saved."""
    network = open_network(folder)
    parts = {"training data": data.train, "held-out data": data.held_out}
    for title, sources in parts.items():
        texts = [source for source in sources if isinstance(source, TextSource)]
        if texts and "mask" in network.heads:
            yield f"\nGuesses on {title}:"
            random = Random(0)
            for source in islice(cycle(texts), _SENTENCES_SHOWN):
                yield from _guess(network, source, random)
    outcomes = [hits(network, sources) for sources in parts.values()]
    yield f"\n{'Right on':16}" + "".join(f"{title:>18}" for title in parts)
    for head in network.config.heads:
        yield f"  {head:14}" + "".join(f"{_rate(found.get(head, [])):>18}" for found in outcomes)


@torch.inference_mode()
def hits(network: Network, sources: Sequence[Source]) -> dict[LossName, list[bool]]:
    """Whether the best guess is right, for each target in a sample. An answer needs both of its ends."""
    examples = _sample(sources, min(_MOST_TOKENS, network.config.shape.max_tokens))
    objective = Objective(network)
    found: dict[LossName, list[bool]] = {}
    for some in batched(examples, _EXAMPLES_AT_ONCE):
        batch = collate(pack(some), sources[0].tokenizer.pad.id)
        for head, (scores, labels) in objective.predict(batch).items():
            found.setdefault(head, []).extend((scores.argmax(dim=1) == labels).view(len(labels), -1).all(1).tolist())
    return found


def _sample(sources: Sequence[Source], max_tokens: int) -> list[Example]:
    style = Style(max_tokens, Masking(fates=(1, 0, 0)), Pairing(one_sentence_share=1), short_passage_share=0)
    random = Random(0)
    examples = []
    for source in sources:
        share = max(1, _EXAMPLES_A_TASK // sum(other.task == source.task for other in sources))
        examples += [source.draw(number, style, random) for number in range(min(share, source.size))]
    return examples


def _rate(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.0%} of {len(outcomes):,}" if outcomes else "none"


@torch.inference_mode()
def _guess(network: Network, source: TextSource, random: Random) -> Iterator[str]:
    tokenizer = source.tokenizer
    room = min(_TOKENS_SHOWN, network.config.shape.max_tokens - 2)
    ids = [tokenizer.cls.id, *draw_passage(source.corpus, room, 1, random), tokenizer.sep.id]
    whole_words = [
        at
        for at in range(1, len(ids) - 1)
        if tokenizer.spelling(ids[at]).isalnum() and not tokenizer.token(ids[at + 1]).continues_word
    ]
    if not whole_words:
        return
    at = random.choice(whole_words)
    hidden, ids[at] = ids[at], tokenizer.mask.id
    shown = torch.tensor([ids])
    probabilities = network.scores("mask", network.encoder(shown, torch.zeros_like(shown))[0, at]).softmax(dim=-1)
    best = islice(filter(tokenizer.is_word, probabilities.argsort(descending=True).tolist()), 3)
    guesses = ", ".join(f"{tokenizer.spelling(word)} {probabilities[word]:.0%}" for word in best)
    yield f"  {tokenizer.backend.decode(ids[1:-1], skip_special_tokens=False)}"
    yield f"      {guesses}  (hidden: {tokenizer.spelling(hidden)})"
