"""The Gradio page. Each tab holds one view, which Python draws and a small script keeps current."""

import json
from typing import Any

import gradio as gr
from pydantic import ValidationError
from starlette.responses import Response

from bertdemo.ui.api import add_endpoints
from bertdemo.ui.language import preferred, said, speaking
from bertdemo.ui.views import TABS, Ask, reply
from bertdemo.ui.visit import Site


def build_page(site: Site) -> gr.Blocks:
    async def ask(body: Any, request: gr.Request) -> Response:
        try:
            asked = Ask.model_validate(body)
        except ValidationError:
            return Response("This is not a request that the page makes.", 422)
        visitor = (await request.json())["session_hash"]
        return Response(json.dumps(await reply(site, visitor, asked)), media_type="application/json")

    def view(name: str) -> gr.HTML:
        # The template is fixed, because Gradio would run a visitor's text in one as JavaScript.
        script = f"mountView('{name}', element.querySelector('.view'), server, (place) => trigger('select', place));"
        template = f'<div class="view" id="view-{name}" aria-busy="true"></div>'
        return gr.HTML(html_template=template, js_on_load=script, server_functions=[ask], apply_default_css=False)

    def leave(request: gr.Request) -> None:
        site.forget(request.session_hash or "")

    with gr.Blocks(title="Learn BERT", analytics_enabled=False, fill_width=True) as page:
        header = view("header")
        with gr.Tabs() as tabs:
            panels = []
            for name, tab in TABS.items():
                with gr.Tab(str(tab.title), id=name) as panel:
                    view(name)
                panels.append(panel)
        view("footer")
        header.select(
            _navigate,
            None,
            [tabs, *panels],
            queue=False,
            show_progress="hidden",
            trigger_mode="multiple",
            api_visibility="private",
        )
        page.unload(leave)
        add_endpoints(site)
    return page


def _navigate(place: gr.EventData) -> list[dict[str, Any]]:
    """Name the tabs in the visitor's language, and open one if that is asked for."""
    with speaking(preferred(place.language)):
        titles = [gr.update(label=said(tab.title)) for tab in TABS.values()]
    return [gr.update(selected=place.tab) if place.tab in TABS else gr.skip(), *titles]
