"""Make the data: batches as the trainer draws them, and counts that converge."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from torch import Tensor

from bertdemo.model.config import NEXT_SENTENCE_LABELS
from bertdemo.text.encoding import Encoding, Token
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.training.batches import IGNORED, collate
from bertdemo.training.dataset import StageDataset
from bertdemo.training.examples import Example
from bertdemo.training.masking import FATES
from bertdemo.ui import figures
from bertdemo.ui.form import setter
from bertdemo.ui.lab import inputs
from bertdemo.ui.lab.setup import Settings
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element
from bertdemo.ui.strip import strip
from bertdemo.ui.visit import Visit
from bertdemo.ui.widgets import card, cards, fold, note, table
from bertdemo.ui.workbench import Download

_BATCHES = range(1, 201)
_LEAP = 20


def draw(visit: Visit) -> Iterator[Child]:
    settings, data = inputs.settings(visit.form), inputs.data(visit)
    dataset, tokenizer = settings.dataset(data), data.train[0].tokenizer
    count = visit.form.place("batches", _BATCHES, 1)
    key = inputs.text(visit.form), inputs.kind(visit.form), settings
    tallies: dict[int, Counter[str]] = visit.recall("tallies", key, dict, lambda _: 0)
    tallies |= {step: _tally(dataset, step) for step in range(count) if step not in tallies}
    totals = list(accumulate(tallies[step] for step in range(count)))
    examples = dataset.examples(count - 1)

    yield element(
        "div.controls",
        element("strong", say("Batch {number}", number=count)),
        count < _BATCHES[-1] and setter(say("Next batch"), {"batches": count + 1}, "pill.primary"),
        count < _BATCHES[-1] and setter(say("{count} more", count=_LEAP), {"batches": count + _LEAP}),
        element("button.link", say("Download as JSON Lines"), data_download="examples"),
        note(say("Vocabulary: {size:,} tokens", size=tokenizer.size)),
    )
    fates = {"masked": say("masked"), "random": say("random"), "kept": say("kept")}
    yield card(
        None,
        element(
            "div.legend",
            (element("span.token", title, data_fate=fate) for fate, title in fates.items()),
            say("The true token is under each chosen one."),
        ),
        element("div.batch", (_pair(example, tokenizer) for example in examples), tabindex=0),
    )
    yield _counts(totals, settings, fates)
    yield _arrays(examples, tokenizer)


def download(visit: Visit) -> Download:
    data = inputs.data(visit)
    dataset, spell = inputs.settings(visit.form).dataset(data), data.train[0].tokenizer.spelling
    rows = []
    for step in range(visit.form.place("batches", _BATCHES, 1)):
        for example in dataset.examples(step):
            assert example.masked
            row = {
                "tokens": list(map(spell, example.ids)),
                "input_ids": example.ids,
                "segment_ids": example.segments,
                "masked_positions": example.masked.positions,
                "masked_labels": example.masked.labels,
                "fates": example.masked.fates,
                "next_sentence": _label(example),
            }
            rows.append(json.dumps(row, ensure_ascii=False) + "\n")
    return "examples.jsonl", "".join(rows).encode()


def _label(example: Example) -> str:
    return NEXT_SENTENCE_LABELS[example.targets["next_sentence"][0][1]]


def _tally(dataset: StageDataset, step: int) -> Counter[str]:
    tally: Counter[str] = Counter()
    for example in dataset.examples(step):
        assert example.masked
        tally.update([*example.masked.fates, _label(example)])
        tally.update(
            pairs=1,
            tokens=example.masked.candidates,
            chosen=len(example.masked.positions),
            capped=example.masked.capped,
        )
    return tally


def _pair(example: Example, tokenizer: Tokenizer) -> Html:
    masked = example.masked
    assert masked
    tokens = tuple(
        Token(token, tokenizer.spelling(token), segment=segment)
        for token, segment in zip(example.ids, example.segments, strict=True)
    )
    fates, truths = (
        dict(zip(masked.positions, values, strict=True))
        for values in (masked.fates, map(tokenizer.spelling, masked.labels))
    )
    shown = strip(
        Encoding(tokens),
        captions=[truths.get(position, "") for position in range(len(tokens))],
        extras=lambda position, _: {"data_fate": fates[position]} if position in fates else {},
        legend=False,
    )
    return element("div.numbered", element("b", _label(example)), shown)


def _counts(totals: Sequence[Counter[str]], settings: Settings, fates: dict[str, str]) -> Html:
    aims = dict(zip(FATES, settings.recipe().stages[0].style.masking.fates, strict=True))
    shares = [
        (say("chosen"), "chosen", "tokens", settings.rate / 100),
        *((fates[fate], fate, "chosen", aims[fate]) for fate in FATES),
        ("IsNext", "IsNext", "pairs", 0.5),
    ]
    rows, traces, last, steps = [], [], totals[-1], range(1, len(totals) + 1)
    for colour, (title, part, whole, aim) in enumerate(shares):
        running = [total[part] / max(1, total[whole]) for total in totals]
        rows.append([title, f"{last[part]:,} / {last[whole]:,}", f"{running[-1]:.1%}", f"{aim:.0%}"])
        traces.append(
            figures.line(title, steps, running, colour, mode="lines+markers" if len(totals) < _LEAP else "lines")
        )
        traces.append(
            figures.line(title, [0.5, len(totals) + 0.5], [aim, aim], colour, "dot", showlegend=False, hoverinfo="skip")
        )
    capped = say(
        "The cap of {limit} masks bound in {count:,} of {total:,} examples.",
        limit=settings.most_masks,
        count=last["capped"],
        total=last["pairs"],
    )
    title = say("Running counts")
    chart = figures.figure(
        "counts",
        title,
        traces,
        250,
        xaxis=figures.axis(say("batches"), tickformat="d", dtick=1 + len(totals) // 8),
        yaxis=figures.axis(say("share"), tickformat=".0%", hoverformat=".1%"),
        **figures.legend(),
    )
    return cards(
        card(
            title,
            table(["", say("count"), say("share"), say("aim")], rows, "counts"),
            element("p.notice" if last["capped"] else "p.note", capped),
        ),
        card(None, chart),
    )


def _arrays(examples: Sequence[Example], tokenizer: Tokenizer) -> Html:
    batch = collate([[example] for example in examples], tokenizer.pad.id)
    arrays = {"input_ids": batch.ids, "segment_ids": batch.segments}
    if "mask" in batch.targets:
        arrays["masked_positions"], arrays["masked_labels"] = batch.targets["mask"]
    arrays["next_sentence_labels"] = batch.targets["next_sentence"][1].T
    return fold(
        say("The padded arrays"),
        note(
            say(
                "[PAD] has id {pad}. The loss skips the label {ignored}. The label 0 means IsNext. To save work, the "
                "trainer lets short examples share a row, hidden from each other.",
                pad=tokenizer.pad.id,
                ignored=IGNORED,
            )
        ),
        (
            [element("h3", f"{name} {tuple(array.shape)}"), element("pre", _printed(array), tabindex=0)]
            for name, array in arrays.items()
        ),
    )


def _printed(array: Tensor) -> str:
    width = max(len(str(int(edge))) for edge in array.aminmax())
    return "\n".join(" ".join(f"{value:{width}}" for value in row) for row in array.tolist())
