"""Start the web server."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import gradio as gr
from fastapi import Depends
from gradio.routes import ORJSONResponse
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from bertdemo.errors import InputError, SetupError
from bertdemo.ui.api import ENDPOINTS, Api, Endpoint, checked_arguments
from bertdemo.ui.gate import MOST_WAITING, Busy
from bertdemo.ui.page import build_page
from bertdemo.ui.resources import PLOTLY, static
from bertdemo.ui.shelf import Shelf
from bertdemo.ui.visit import Site

MOST_REQUEST_BYTES = 8 << 20
_MOST_SESSIONS = 100  # Gradio keeps the last result of each, and the page needs none of them

# Gradio's routes that take, keep or fetch files, which this app has no use for.
_CLOSED_PATHS = ("upload", "file", "proxy", "process_recording", "deep_link", "run-history", "custom_component")
_CALL_PATH = re.compile(r"/gradio_api/(queue/join|(?P<route>api|run|call/v2|call)/\{api_name\})/?$")


def serve(sources: Sequence[str], host: str | None = None, port: int | None = None) -> None:
    # Gradio would rebuild its usage statistics with pandas after every call, though monitoring is off.
    os.environ.setdefault("GRADIO_ANALYTICS_CACHE_FREQUENCY", str(sys.maxsize))
    site = Site(Shelf(sources))
    api = Api(site)
    page = build_page(site).queue(max_size=MOST_WAITING, api_open=False)
    styles = static("page.css", "tokens.css", "results.css")
    scripts = static("morph.js", "figures.js", "view.js", "controls.js")
    try:
        page.launch(
            server_name=host,
            server_port=port,
            theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
            css=static("gradio.css"),
            head=f"<style>{styles}</style><script>{scripts}</script>",
            footer_links=[],
            run_history=False,
            ssr_mode=False,
            enable_monitoring=False,
            state_session_capacity=_MOST_SESSIONS,
            app_kwargs={
                "routes": _routes(api),
                "dependencies": [Depends(_call_checker(page, api))],
                "exception_handlers": {InputError: _explain},
                "middleware": [Middleware(RequestBodyLimitMiddleware, max_body_size=MOST_REQUEST_BYTES)],
            },
        )
    except OSError as error:
        cause = str(error).split(". ")[0]
        raise SetupError(f"The server cannot listen there. {cause}. Choose another --port.") from error


def _routes(api: Api) -> list[Route]:
    """These come before Gradio's own."""
    # Gradio's one-step calls are shut on a Space, and give status 500 for a caller's mistake.
    direct = [
        Route(f"/gradio_api/{route}/{name}", partial(_answer, getattr(api, name)), methods=["POST"])
        for name in ENDPOINTS
        for route in ("api", "run")
    ]
    closed = [Route(f"/gradio_api/{path}{{rest:path}}", _refuse, methods=["GET", "POST"]) for path in _CLOSED_PATHS]
    return [Route("/bertdemo/plotly.min.js", _plotly), *direct, *closed]


async def _answer(endpoint: Endpoint, request: Request) -> Response:
    arguments = checked_arguments(endpoint, _data(await _body(request)))
    return ORJSONResponse({"data": [await endpoint(*arguments)]})


def _call_checker(page: gr.Blocks, api: Api) -> Callable[..., Any]:
    """Gradio meets a wrong name or number of arguments with a traceback, so each call is checked before it looks."""

    async def check(request: Request) -> None:
        call = _CALL_PATH.search(request.scope["route"].path)
        if not call:
            return
        body, name = await _body(request), request.path_params.get("api_name")
        if call["route"] in ("api", "run", None) and (index := body.get("fn_index")) is not None:
            event = page.fns.get(index) if isinstance(index, int) else None
            if event and event.api_visibility == "private":
                return  # the page's own
            name = event and event.api_name
        if name not in ENDPOINTS:
            raise InputError("There is no such endpoint. Choose from {names}.", names=", ".join(ENDPOINTS))
        if call["route"] == "call/v2":
            checked_arguments(getattr(api, name), body)
        else:
            body["data"] = checked_arguments(getattr(api, name), _data(body))

    return check


async def _body(request: Request) -> dict[str, Any]:
    try:
        body = await request.json()
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise InputError("The request must be a JSON object.")
    return body


def _data(body: dict[str, Any]) -> list[object]:
    if not isinstance(body.get("data"), list):
        raise InputError('The request needs a list of arguments under "data".')
    return body["data"]


async def _explain(_request: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 503 if isinstance(error, Busy) else 400)


def _plotly(_request: Request) -> Response:
    return FileResponse(PLOTLY, headers={"Cache-Control": "max-age=86400"})


def _refuse(_request: Request) -> Response:
    return PlainTextResponse("This app serves and accepts no files.", 403)
