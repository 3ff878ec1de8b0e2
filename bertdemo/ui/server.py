"""Start the web server."""

from collections.abc import Sequence

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from bertdemo.errors import SetupError
from bertdemo.ui.gate import MOST_WAITING
from bertdemo.ui.page import build_page
from bertdemo.ui.resources import PLOTLY, static
from bertdemo.ui.shelf import Shelf
from bertdemo.ui.visit import Site

MOST_REQUEST_BYTES = 8 << 20
_MOST_SESSIONS = 500

# Gradio's routes for files and uploads, which this app has no use for.
_CLOSED_PATHS = ("upload", "process_recording", "file={rest:path}", "file/{rest:path}", "proxy={rest:path}")


def serve(sources: Sequence[str], host: str | None = None, port: int | None = None) -> None:
    page = build_page(Site(Shelf(sources))).queue(max_size=MOST_WAITING)
    closed = [Route(f"/gradio_api/{path}", _refuse, methods=["GET", "HEAD", "POST"]) for path in _CLOSED_PATHS]
    try:
        page.launch(
            server_name=host,
            server_port=port,
            theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
            css=static("gradio.css"),
            head=f"<style>{static('page.css', 'tokens.css', 'results.css')}</style><script>{static('morph.js', 'figures.js', 'view.js', 'controls.js')}</script>",
            footer_links=[],
            run_history=False,
            ssr_mode=False,
            enable_monitoring=False,
            state_session_capacity=_MOST_SESSIONS,
            app_kwargs={
                "routes": [Route("/bertdemo/plotly.min.js", _plotly), *closed],
                "middleware": [Middleware(RequestBodyLimitMiddleware, max_body_size=MOST_REQUEST_BYTES)],
            },
        )
    except OSError as error:
        raise SetupError(
            f"The server cannot listen there. {str(error).split('. ')[0]}. Choose another --port."
        ) from error


def _plotly(_request: Request) -> Response:
    return FileResponse(PLOTLY, headers={"Cache-Control": "max-age=86400"})


def _refuse(_request: Request) -> Response:
    return PlainTextResponse("This app serves and accepts no files.", 403)
