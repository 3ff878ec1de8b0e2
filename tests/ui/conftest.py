"""Draw views without a browser, and read the HTML back."""

import asyncio
import json
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest

from bertdemo.ui.shelf import Shelf
from bertdemo.ui.views import Ask, reply
from bertdemo.ui.visit import Site


@dataclass
class Node:
    tag: str
    attributes: dict
    text: str = ""
    classes: list = field(default_factory=list)


class Drawn(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.nodes, self._open = html, [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.nodes.append(Node(tag, attributes, classes=attributes.get("class", "").split()))
        if tag != "input":
            self._open.append(self.nodes[-1])

    def handle_endtag(self, tag):
        assert self._open.pop().tag == tag

    def handle_data(self, data):
        for node in self._open:
            node.text += data

    def find(self, name):
        return [node for node in self.nodes if name in node.classes or name == node.tag]

    def texts(self, name):
        return [node.text.strip() for node in self.find(name)]

    def inputs_set_by(self, start):
        return next(
            json.loads(node.attributes["data-set"]) for node in self.find("button") if node.text.startswith(start)
        )

    @property
    def figures(self):
        return {node.attributes["data-key"]: json.loads(node.attributes["data-figure"]) for node in self.find("figure")}


@pytest.fixture(scope="session")
def site(tiny_folder):
    return Site(Shelf([str(tiny_folder), "bundled"]))


@pytest.fixture(scope="session")
def ask(site):
    def ask(view, inputs=None, visitor="visitor", site=site, **more):
        answered = asyncio.run(reply(site, visitor, Ask(view=view, inputs=inputs or {}, **more)))
        return Drawn(answered["html"]) if "html" in answered else answered

    return ask
