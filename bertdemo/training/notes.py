"""What to tell the person about their data before a run starts, while Ctrl-C is still cheap."""

from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random

from bertdemo.model.config import HeadName
from bertdemo.training.data import Data
from bertdemo.training.sources import LabelledSource, Source, Style

_WORRYING_UNKNOWN_SHARE = 0.1
_EXAMPLES_CHECKED = 50
_LABELS_LISTED = 20


def notes(data: Data, base_heads: Iterable[HeadName] = ()) -> Iterator[str]:
    if "mask" in data.heads and "next_sentence" not in data.heads:
        yield "No document has two sentences, so the model will have no next-sentence head."
    if dropped := [head for head in base_heads if head not in data.heads]:
        yield f"These heads get no data here and would go stale, so they are dropped: {', '.join(dropped)}."
    for head in data.heads:
        if head in ("sentiment", "inference"):
            yield _label_counts(data, head)
    for source in data.train:
        if (share := _unknown_share(source)) > _WORRYING_UNKNOWN_SHARE:
            yield f"The vocabulary cannot read about {share:.0%} of {source.name}. The model sees [UNK] there."


def _label_counts(data: Data, head: HeadName) -> str:
    """Rarest first: a misspelt label is a label with very few rows."""
    sources = [source for source in (*data.train, *data.held_out) if isinstance(source, LabelledSource)]
    counts = Counter(record.label.casefold() for source in sources if source.task == head for record in source.records)
    labels = sorted(data.heads[head].labels, key=lambda label: counts[label.casefold()])
    listed = ", ".join(f"{label} ({counts[label.casefold()]:,})" for label in labels[:_LABELS_LISTED])
    more = f" and {len(labels) - _LABELS_LISTED} more" * (len(labels) > _LABELS_LISTED)
    return f"Labels of the {head} head, with their rows: {listed}{more}."


def _unknown_share(source: Source) -> float:
    random = Random(0)
    ids = [token for number in range(_EXAMPLES_CHECKED) for token in source.draw(number, Style(), random).ids]
    return ids.count(source.tokenizer.unk.id) / len(ids)
