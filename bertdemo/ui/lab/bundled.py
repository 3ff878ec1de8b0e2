"""How the bundled model was trained: its own log and scores."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import Any

from bertdemo.errors import message
from bertdemo.model.checkpoint import CONFIG, read_json
from bertdemo.model.config_file import config_from_json
from bertdemo.paths import BUNDLED_MODEL, TRAINING_LOG
from bertdemo.ui.evidence import metrics
from bertdemo.ui.lab.curves import loss_card
from bertdemo.ui.language import LANGUAGE_TITLES, said, say
from bertdemo.ui.markup import Child, element
from bertdemo.ui.widgets import card, cards, note, table

RUN_LOGS = "run_1_log.json", "run_2_log.json", "run_3_log.json", "run_4_log.json", TRAINING_LOG
SCORE_TITLES = {
    **{f"mask_{code}": message("Masked word, {language}", language=title) for code, title in LANGUAGE_TITLES.items()},
    "next_sentence": message("Next sentence"),
    "order": message("A true pair scores above its swap"),
    "squad1_f1": message("{name}", name="SQuAD 1.1 F1"),
    "squad2_f1": message("{name}", name="SQuAD 2.0 F1"),
    "unrelated_no_answer": message("No answer to a question from another article"),
    **{
        f"answer_{code}_f1": message("Answers, F1, {language}", language=LANGUAGE_TITLES[code]) for code in ("zh", "vi")
    },
    **{
        f"sentiment_{code}": message("Sentiment, {language}", language=title) for code, title in LANGUAGE_TITLES.items()
    },
    "mnli": message("Inference (MNLI)"),
    **{f"tag_{code}": message("Part of speech, {language}", language=title) for code, title in LANGUAGE_TITLES.items()},
}


def draw() -> Iterator[Child]:
    run, config = whole_run(), config_from_json(_stored(CONFIG), ())
    yield element(
        "p",
        say(
            "Our script cut a published model, DistilBERT multilingual, down to this size. It then trained for "
            "{minutes:.0f} minutes on {tokens:,} tokens: first on masked words and pairs, then on all six tasks "
            "together.",
            minutes=run["seconds"] / 60,
            tokens=run["tokens"],
        ),
    )
    choices = {name: len(head.labels) for name, head in config.heads.items()} | {"mask": config.vocab_size}
    yield cards(loss_card(run["log"], name, choices[name]) for name in config.heads)
    yield note(
        say(
            "Each held-out point is from two fixed batches, which hold very few examples of some tasks, so it can be "
            "far off. The data changes between the stages of training, so the curves jump there."
        )
    )
    scores = metrics(BUNDLED_MODEL).get("scores", {})
    rows = (
        [
            said(title),
            f"{scores[name]['value']:.1%}",
            f"{scores[name]['samples']:,}",
            _beside_bert_base(scores[name].get("reference")),
        ]
        for name, title in SCORE_TITLES.items()
        if name in scores
    )
    yield card(
        say("Scores on held-out data"),
        table(["", say("score"), say("examples"), say("BERT-base and ours, on the same examples")], rows, "scores"),
    )


def whole_run() -> dict[str, Any]:
    """The bundled model was trained in several runs. Each goes on from the one before."""
    runs = [_stored(name) for name in RUN_LOGS]
    starts = accumulate((run["step"] for run in runs[:-1]), initial=0)
    log = [
        entry | {"step": start + entry["step"]} for start, run in zip(starts, runs, strict=True) for entry in run["log"]
    ]
    return {"log": log} | {name: sum(run[name] for run in runs) for name in ("seconds", "tokens")}


def _beside_bert_base(reference: dict[str, Any] | None) -> str:
    return f"{reference['value']:.1%} / {reference['ours']:.1%}" if reference else ""


@cache
def _stored(name: str) -> dict[str, Any]:
    return read_json(BUNDLED_MODEL / name)
