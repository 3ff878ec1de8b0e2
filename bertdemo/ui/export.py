"""A result as one HTML file that works offline."""

from pathlib import Path

from bertdemo.errors import InputError
from bertdemo.tasks.answer import Answer
from bertdemo.tasks.attention import Attention
from bertdemo.tasks.classify import Classification
from bertdemo.tasks.fill_mask import FilledMasks
from bertdemo.tasks.next_sentence import Verdict
from bertdemo.tasks.tag import Tagging
from bertdemo.text.limits import checked_integer
from bertdemo.ui.markup import Child, Html, element
from bertdemo.ui.resources import PLOTLY, static
from bertdemo.ui.tabs import answer, attention, fill_mask, more_tasks, next_sentence


def write_figure(result: object, path: Path, layer: int, head: int | None) -> None:
    page = standalone("BERT", element("div.result", _picture(result, layer, head)), "en")
    path.write_text(page, encoding="utf-8")


def standalone(title: str, content: Child, language: str) -> str:
    body = element("main.view.saved", content)
    scripts = [PLOTLY.read_text(encoding="utf-8"), static("figures.js") + "\ndrawFigures(document.body);"]
    head = [
        Html('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        element("title", title),
        element("style", Html(static("page.css", "tokens.css", "results.css"))),
    ]
    drawing = '<div class="figure"' in body and (element("script", Html(script)) for script in scripts)
    return "<!doctype html>" + element("html", element("head", head), element("body", body, drawing), lang=language)


def _picture(result: object, layer: int, head: int | None) -> Html:
    match result:
        case FilledMasks():
            return fill_mask.picture(result)
        case Verdict():
            return next_sentence.picture(result)
        case Answer():
            return answer.picture(result)
        case Classification():
            return more_tasks.classification_picture(result)
        case Tagging():
            return more_tasks.tagging_picture(result)
        case Attention():
            layers, heads = result.queries.shape[:2]
            head = None if head is None else checked_integer(head, "head", 0, heads - 1)
            return attention.picture(result, checked_integer(layer, "layer", 0, layers - 1), head)
    raise InputError("{name} is not a result that can be drawn.", name=type(result).__name__)
