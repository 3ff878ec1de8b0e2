"""The models on offer. Whoever starts the app writes the list, and visitors choose only by key."""

import logging
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Thread

from bertdemo.errors import InputError, Message, message
from bertdemo.model import hub
from bertdemo.model.checkpoint import WEIGHTS
from bertdemo.tasks.bert import Bert

MOST_LOADED_BYTES = 2 << 30  # besides the first model, which stays
_FEWEST_LOADED = 2  # a comparison needs both of its models at once
_RETRY_SECONDS = 10

_BUNDLED_TITLE = message("Bundled model")
_PUBLISHED = {
    "google-bert/bert-base-uncased": (message("BERT-base, English"), 440),
    "google-bert/bert-base-chinese": (message("BERT-base, Chinese"), 412),
    "google-bert/bert-base-multilingual-cased": (message("BERT-base, multilingual"), 714),
}


class Loading(InputError):
    def __init__(self, title: Message, share: float) -> None:
        super().__init__("Loading {model}: {share:.0%}", model=title, share=share)
        self.share = share


@dataclass
class Entry:
    source: str
    title: Message
    download_megabytes: int = 0
    progress: float | None = None  # while it loads
    failure: tuple[InputError, float] | None = None


class Shelf:
    def __init__(self, sources: Sequence[str] = ()) -> None:
        """Open the first model and find the others now, so that a wrong name stops the start."""
        entries = [_named(source) for source in dict.fromkeys(sources or [hub.BUNDLED])]
        if not sources:
            entries += [
                Entry(repo, title, 0 if hub.cached_folder(repo) else size) for repo, (title, size) in _PUBLISHED.items()
            ]
        self.entries: dict[str, Entry] = {}
        for entry in entries:
            key = Path(entry.source).resolve().name
            if key in self.entries:
                key += f"-{len(self.entries) + 1}"
                entry.title = message("{name}", name=key)
            self.entries[key] = entry
        self.first = Bert.open(entries[0].source)
        self.first_key = next(iter(self.entries))
        self._loaded: OrderedDict[str, Bert] = OrderedDict()
        self._lock = Lock()

    def get(self, key: str) -> Bert:
        """Never waits: a model that is not ready starts to load, and the visitor asks again."""
        if key == self.first_key:
            return self.first
        entry = self.entries[key]
        with self._lock:
            if key in self._loaded:
                self._loaded.move_to_end(key)
                return self._loaded[key]
            if entry.failure and time.monotonic() - entry.failure[1] < _RETRY_SECONDS:
                raise InputError(
                    "{model} could not be loaded. {cause}", model=entry.title, cause=entry.failure[0].message
                )
            if entry.progress is None:
                entry.progress = 0.0
                Thread(target=self._load, args=(key, entry), daemon=True).start()
            raise Loading(entry.title, entry.progress)

    def _load(self, key: str, entry: Entry) -> None:
        try:
            model = Bert.open(entry.source, lambda share: setattr(entry, "progress", share))
        except Exception as error:
            # The cause may name the server's folders, which are not a visitor's business.
            logging.getLogger(__name__).warning("bertdemo: %s", error)
            cause = InputError("Its files are damaged, or there is no room for them. The server's log has the cause.")
            if isinstance(error, InputError) and "/" not in str(error).replace(entry.source, ""):
                cause = (
                    InputError("It is not on the server, and the Hugging Face Hub cannot be reached.")
                    if "reached" in str(error)
                    else error
                )
            with self._lock:
                entry.progress, entry.failure = None, (cause, time.monotonic())
            return
        with self._lock:
            entry.progress, entry.download_megabytes = None, 0
            self._loaded[key] = model
            while len(self._loaded) > _FEWEST_LOADED and self._loaded_bytes() > MOST_LOADED_BYTES:
                self._loaded.popitem(last=False)

    def _loaded_bytes(self) -> int:
        return sum(4 * model.parameter_count for model in self._loaded.values())


def _named(source: str) -> Entry:
    folder = hub.locate(source)
    if not (folder / WEIGHTS).is_file():
        Bert.open(source)  # says what is missing
    return Entry(
        source, _BUNDLED_TITLE if source == hub.BUNDLED else message("{name}", name=Path(source).resolve().name)
    )
