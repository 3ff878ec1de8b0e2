"""The real app in real Chromium. Every test also fails on a script error or a request to another host."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browsing import Student, launch_chromium
from tests.serving import serving

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def server(tiny_folder):
    with serving("--model", "bundled", "--model", tiny_folder) as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright keeps an event loop running, and other tests start their own."""
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def visit(server, browser):
    contexts, faults = [], []

    def visit(tab="mask", *, url=None, context=None, **inputs):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | (context or {})))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on(
            "request",
            lambda sent: sent.url.startswith("http") and "//127.0.0.1:" not in sent.url and faults.append(sent.url),
        )
        page.goto(url or f"{server.url}/#{urlencode({'tab': tab, **inputs})}")
        return Student(page, tab).wait() if tab else page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
