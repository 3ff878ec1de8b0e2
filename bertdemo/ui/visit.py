"""One request from one visitor: all that a tab needs to draw itself."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from bertdemo.errors import InputError
from bertdemo.tasks.bert import Bert
from bertdemo.ui.form import Form
from bertdemo.ui.gate import Gate
from bertdemo.ui.lab.runs import Runs
from bertdemo.ui.language import said, say
from bertdemo.ui.memory import Memory
from bertdemo.ui.shelf import Shelf

OWN_MODEL = "~own"


@dataclass(frozen=True)
class Site:
    """What the server keeps between requests."""

    shelf: Shelf
    gate: Gate = field(default_factory=Gate)
    memory: Memory = field(default_factory=Memory)
    runs: Runs = field(default_factory=Runs)

    def forget(self, visitor: str) -> None:
        self.runs.forget(visitor)
        self.memory.forget(visitor)


@dataclass(frozen=True)
class Visit:
    site: Site
    visitor: str
    language: str
    form: Form
    action: str = ""  # a button that does something once, and so is not an input
    held: Collection[str] = ()  # keys of large parts that the browser already shows

    @property
    def model_titles(self) -> dict[str, str]:
        titles = {
            key: say("{model} ({size} MB download)", model=entry.title, size=entry.download_megabytes)
            if entry.download_megabytes
            else said(entry.title)
            for key, entry in self.site.shelf.entries.items()
        }
        return titles | ({OWN_MODEL: say("Your own model")} if self.site.runs.model(self.visitor) else {})

    @property
    def model_key(self) -> str:
        return self.form.text("model") or self.site.shelf.first_key

    @property
    def model(self) -> Bert:
        return self.open(self.model_key)

    def open(self, key: str) -> Bert:
        if key == OWN_MODEL and (own := self.site.runs.model(self.visitor)):
            return own
        if key not in self.site.shelf.entries:
            raise InputError("That model is not on offer here. Choose one from the list.")
        return self.site.shelf.get(key)

    def recall[T](self, slot: str, key: object, make: Callable[[], T], size: Callable[[T], int]) -> T:
        return self.site.memory.recall(self.visitor, slot, key, make, size)
