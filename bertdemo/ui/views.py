"""Answer the browser: a tab's inputs come in, and its HTML or a download goes out."""

import base64
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, Field

from bertdemo.errors import InputError, message
from bertdemo.ui import header
from bertdemo.ui.examples import opening_inputs
from bertdemo.ui.export import standalone
from bertdemo.ui.form import Form
from bertdemo.ui.gate import QUICK_CHARACTERS, Busy
from bertdemo.ui.language import preferred, said, speaking
from bertdemo.ui.markup import element
from bertdemo.ui.tabs import (
    answer,
    attention,
    fill_mask,
    more_tasks,
    next_sentence,
    special_tokens,
    training,
    word_meaning,
)
from bertdemo.ui.visit import OWN_MODEL, Site, Visit
from bertdemo.ui.workbench import Tab

TABS = {
    module.TAB.name: module.TAB
    for module in (fill_mask, next_sentence, attention, answer, special_tokens, word_meaning, more_tasks, training)
}
_VIEWS = TABS | {
    name: Tab(name, message("Learn BERT"), draw)
    for name, draw in [("header", header.header), ("footer", header.footer)]
}

Reply = dict[str, Any]


class Ask(BaseModel):
    view: str = Field(pattern=f"^({'|'.join(_VIEWS)})$")
    # Not `str`, which would refuse half a character unexplained.
    inputs: dict[str, Any] = Field(default={}, max_length=200)
    languages: str = ""
    action: str = ""
    held: list[str] = Field(default=[], max_length=10)
    download: str = ""


async def reply(site: Site, visitor: str, ask: Ask) -> Reply:
    tab, sent = _VIEWS[ask.view], {name: str(value) for name, value in ask.inputs.items()}
    language = preferred(sent.get("lang"), ask.languages)
    defaults = opening_inputs(tab.examples, language) | tab.defaults(language) | {"lang": language}
    visit = Visit(site, visitor, language, Form(sent, defaults), ask.action, ask.held)

    def work() -> Reply:
        with speaking(language):
            drawn = _download(tab, visit, ask.download) if ask.download else {"html": tab.draw(visit)}
        return drawn | {"language": language}

    try:
        return await site.gate.run(work, _is_quick(visit) and not ask.download) if ask.view in TABS else work()
    except InputError as error:
        with speaking(language):
            return {"problem": said(error.message), "retry": isinstance(error, Busy)}


def _is_quick(visit: Visit) -> bool:
    small_models = ("", visit.site.shelf.first_key, OWN_MODEL)
    short = sum(map(len, visit.form.sent.values())) <= QUICK_CHARACTERS
    return short and all(visit.form.text(name) in small_models for name in ("model", "compare"))


def _download(tab: Tab, visit: Visit, name: str) -> Reply:
    if name in tab.downloads:
        file_name, content = tab.downloads[name](visit)
    else:
        drawn = tab.draw(replace(visit, action="", held=()))
        page = standalone(said(tab.title), [element("h1", said(tab.title)), drawn], visit.language)
        file_name, content = f"bert-{tab.name}.html", page.encode(errors="replace")
    return {"file": file_name, "content": base64.b64encode(content).decode()}
