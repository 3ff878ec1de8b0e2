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
    retry_at: float = 0.0  # after a failure


class Shelf:
    def __init__(self, sources: Sequence[str] = ()) -> None:
        """Open each named model now, so that a wrong name or a damaged file stops the start."""
        self.entries: dict[str, Entry] = {}
        self._loaded: OrderedDict[str, Bert] = OrderedDict()
        self._lock = Lock()
        first, *others = dict.fromkeys(sources or [hub.BUNDLED])
        self.first, self.first_key = Bert.open(first), self._list(first)
        for source in others:
            self._keep(self._list(source), Bert.open(source))
        for repo, (title, megabytes) in () if sources else _PUBLISHED.items():
            self.entries[Path(repo).name] = Entry(repo, title, 0 if hub.cached_folder(repo) else megabytes)

    def get(self, key: str) -> Bert:
        """Never waits: a model that is not ready starts to load, and the visitor asks again."""
        if key == self.first_key:
            return self.first
        entry = self.entries[key]
        with self._lock:
            if key in self._loaded:
                self._loaded.move_to_end(key)
                return self._loaded[key]
            if time.monotonic() < entry.retry_at:
                raise _failure(entry)
            share = entry.progress  # read once, because the loading thread clears it
            if share is None:
                share = entry.progress = 0.0
                Thread(target=self._load, args=(key, entry), daemon=True).start()
            raise Loading(entry.title, share)

    def _list(self, source: str) -> str:
        """Visitors see a folder's name, and not where it is."""
        key = Path(source).resolve().name
        if key in self.entries:
            key += f"-{len(self.entries) + 1}"
        self.entries[key] = Entry(source, _BUNDLED_TITLE if source == hub.BUNDLED else message("{name}", name=key))
        return key

    def _load(self, key: str, entry: Entry) -> None:
        try:
            folder = hub.locate(entry.source, lambda share: setattr(entry, "progress", share))
            entry.progress, entry.download_megabytes = 1.0, 0
            self._keep(key, Bert.open(folder))
        except InputError as error:
            logging.getLogger(__name__).warning("bertdemo: %s", error)
            entry.retry_at = time.monotonic() + _RETRY_SECONDS
        finally:
            entry.progress = None

    def _keep(self, key: str, model: Bert) -> None:
        with self._lock:
            self._loaded[key] = model
            while len(self._loaded) > _FEWEST_LOADED and self._loaded_bytes() > MOST_LOADED_BYTES:
                self._loaded.popitem(last=False)

    def _loaded_bytes(self) -> int:
        return sum(4 * model.parameter_count for model in self._loaded.values())


def _failure(entry: Entry) -> InputError:
    """The exact cause may name the server's folders, so it goes to the log."""
    if entry.download_megabytes:
        return InputError(
            "{model} could not be downloaded. The server cannot reach the Hugging Face Hub, or has no room for it.",
            model=entry.title,
        )
    return InputError("{model} could not be opened, because its files are missing or damaged.", model=entry.title)
