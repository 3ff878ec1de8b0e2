"""Watch it learn: start, follow and stop a visitor's run."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from bertdemo.errors import InputError, message
from bertdemo.model.config import HeadName
from bertdemo.ui.form import Form, opener
from bertdemo.ui.lab import inputs
from bertdemo.ui.lab.curves import loss_card
from bertdemo.ui.lab.runs import MOST_RUNNING, RUN_SECONDS, Run
from bertdemo.ui.lab.worker import Order, probe_from
from bertdemo.ui.language import say
from bertdemo.ui.markup import Child, Html, element
from bertdemo.ui.tabs.attention import attention_map
from bertdemo.ui.visit import OWN_MODEL, Visit
from bertdemo.ui.widgets import bar, card, cards, note, table
from bertdemo.ui.workbench import Download, guarded

_OBJECTIVES: dict[str, list[HeadName]] = {
    "both": ["mask", "next_sentence"],
    "mask": ["mask"],
    "next": ["next_sentence"],
}
_PROBE_TOKENS = 30
_POLL_MILLISECONDS = 600


def run_inputs(form: Form) -> Iterator[Child]:
    titles = (say("both objectives"), say("masked word"), say("next sentence"))
    yield form.menu("objective", say("Train on"), dict(zip(_OBJECTIVES, titles, strict=True)))
    yield form.menu(
        "seconds", say("For"), {str(seconds): say("{count} seconds", count=seconds) for seconds in RUN_SECONDS}
    )
    yield form.text_box(
        "probe", say("Probe sentence, with one [MASK]"), 1, hint=say("Leave it empty to take one from the text")
    )


def draw(visit: Visit) -> Iterator[Child]:
    refusal = visit.action == "start" and guarded(lambda: _start(visit))
    run = visit.site.runs.of(visit.visitor)
    if run and visit.action == "stop":
        run.stop()
    yield _controls(run)
    yield refusal
    if not run:
        yield note(
            say(
                "A BERT of two layers starts from random weights. {count} runs can go at once on this server. Your "
                "text and model are yours alone, and are freed when you close or reload the page.",
                count=MOST_RUNNING,
            )
        )
    elif run.failed:
        yield element("p.problem", say("The run ended without a model. Try other settings."), role="alert")
    if run and (snapshots := list(run.snapshots)):
        yield cards(
            loss_card(snapshots, head, snapshots[0]["vocabulary"] if head == "mask" else 2) for head in run.order.heads
        )
        yield cards(_probe(run.order, snapshots), _attention(visit.form, snapshots[-1]))
        if snapshots[-1]["held_out"]:
            yield note(
                say(
                    "The end of the text is held out. Where the training loss falls and the held-out loss does not, "
                    "the model is memorising."
                )
            )
        else:
            yield note(say("The text is too short to hold any out, so learning cannot be told from memorising."))


def download(visit: Visit) -> Download:
    run = visit.site.runs.of(visit.visitor)
    if not (run and run.model):
        raise InputError("Train a model first.")
    return "my-bert.zip", run.archive


def _start(visit: Visit) -> None:
    form, data = visit.form, inputs.data(visit)
    probe, truth = form.text("probe"), ""
    if probe.strip():
        tokens = data.train[0].tokenizer.read(probe, message("probe sentence"), masks=True).tokens
        if sum(token.is_mask for token in tokens) != 1 or len(tokens) > _PROBE_TOKENS:
            raise InputError("The probe sentence needs one [MASK], and at most {limit} tokens.", limit=_PROBE_TOKENS)
    else:
        probe, truth = probe_from(data)
    heads, seconds = (
        _OBJECTIVES[form.choice("objective", _OBJECTIVES)],
        form.choice("seconds", list(map(str, RUN_SECONDS))),
    )
    order = Order(
        inputs.text(form), inputs.kind(form), asdict(inputs.settings(form)), heads, int(seconds), probe, truth
    )
    visit.site.runs.start(visit.visitor, order)


def _controls(run: Run | None) -> Html:
    last = run.snapshots[-1] if run and run.snapshots else {"step": 0, "seconds": 0}
    status = say("Step {step:,}, {seconds:.0f} s", step=last["step"], seconds=last["seconds"])
    if run and run.running:
        progress = element("progress", value=last["seconds"], max=run.order.seconds)
        stop = element("button.pill.primary", say("Stop"), data_action="stop")
        return element("div.controls", stop, progress, element("span.status", status), data_poll=_POLL_MILLISECONDS)
    start = element("button.pill.primary", say("Start training"), data_action="start")
    if not (run and run.model):
        return element("div.controls", start)
    masks = "mask" in run.model.heads
    trial = {"model": OWN_MODEL} | ({"text": run.order.probe, "hide": ""} if masks else {})
    return element(
        "div.controls",
        start,
        element("span.status", status),
        opener(say("Use this model in the other tabs"), "mask" if masks else "next", trial),
        element("button.link", say("Download the model"), data_download="model"),
    )


def _probe(order: Order, snapshots: list[dict[str, Any]]) -> Html:
    if "mask" not in order.heads:
        return card(say("The probe"), note(say("Without the masked word objective, the model makes no guesses.")))
    moments = sorted({0, len(snapshots) // 8, len(snapshots) // 3})
    earlier = [
        [snapshots[at]["step"], ", ".join(f"{token} {share:.1%}" for token, share in snapshots[at]["guesses"][:3])]
        for at in moments
    ]
    return card(
        say("The probe"),
        element("p.probe", order.probe),
        (bar(token, share, marked=token == order.truth) for token, share in snapshots[-1]["guesses"]),
        order.truth and note(say("From the training text. The hidden token is “{token}”.", token=order.truth)),
        table([say("step"), say("earlier guesses")], earlier),
    )


def _attention(form: Form, snapshot: dict[str, Any]) -> Html:
    weights, tokens = np.array(snapshot["attention"], dtype=np.float32), snapshot["probe_tokens"]
    layers, heads = (range(1, count + 1) for count in weights.shape[:2])
    layer, head = form.place("layer", layers, 1), form.place("head", heads, 1)
    sliders = element(
        "div.controls", form.slider("layer", say("Layer"), layers, layer), form.slider("head", say("Head"), heads, head)
    )
    return card(say("Attention"), sliders, attention_map(tokens, tokens, weights[layer - 1, head - 1], 290))
