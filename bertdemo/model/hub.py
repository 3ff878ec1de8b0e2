"""Find a model's folder: the bundled one, one on disk, or one on the Hugging Face Hub."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bertdemo.errors import SetupError
from bertdemo.model.checkpoint import (
    CONFIG,
    MODEL_FILES,
    TOKENIZER,
    VOCABULARY,
    WEIGHTS,
    read_json,
    without_safetensors,
)
from bertdemo.model.config_file import check_architecture
from bertdemo.paths import BUNDLED_MODEL

BUNDLED = "bundled"

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

Progress = Callable[[float], None]


def locate(source: str | Path, on_progress: Progress | None = None) -> Path:
    """Return a folder that holds the model, after downloading it if need be."""
    if folder := local_folder(source):
        return folder
    if Path(source).expanduser().exists():
        raise SetupError(f"{source} is a file. Give the folder that holds {CONFIG} and {WEIGHTS}.")
    if isinstance(source, Path) or not _HUB_ID.fullmatch(source):
        raise SetupError(f"There is no folder {source}.")
    with _explaining(source):
        if cached := cached_folder(source):
            return cached
    check_architecture(read_json(download(source, (CONFIG,)) / CONFIG))
    return download(source, MODEL_FILES, on_progress)


def local_folder(source: str | Path) -> Path | None:
    if source == BUNDLED:
        return BUNDLED_MODEL
    folder = Path(source).expanduser()
    return folder if folder.is_dir() else None


def cached_folder(repo: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(repo, WEIGHTS)
    if not isinstance(weights, str):
        return None
    # Another library may have cached the weights alone.
    folder = Path(weights).parent
    has_tokenizer = (folder / TOKENIZER).exists() or (folder / VOCABULARY).exists()
    return folder if has_tokenizer and (folder / CONFIG).exists() else None


def download(repo: str, names: tuple[str, ...] = MODEL_FILES, on_progress: Progress | None = None) -> Path:
    """Fetch only these files, so never a pickle and never code."""
    from huggingface_hub import hf_hub_download

    with _explaining(repo):
        folder = Path(hf_hub_download(repo, CONFIG)).parent
        for name in names:
            bar = _reporting_bar(on_progress) if on_progress and name == WEIGHTS else None
            try:
                hf_hub_download(repo, name, tqdm_class=bar)
            except Exception as error:
                if _status(error) != 404:
                    raise
                if name == WEIGHTS:
                    raise without_safetensors(repo) from None
    return folder


def download_size(repo: str) -> int:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _explaining(repo):
        return get_hf_file_metadata(hf_hub_url(repo, WEIGHTS)).size or 0


def _reporting_bar(on_progress: Progress) -> Any:
    from tqdm import tqdm

    class ReportingBar(tqdm):
        def display(self, *_: Any, **__: Any) -> None:
            on_progress(self.n / (self.total or 1))

    return lambda **options: ReportingBar(total=options.get("total"), initial=options.get("initial", 0))


def _status(error: Exception) -> int | None:
    """The HTTP status behind an error. A mirror's 404 arrives as the cause of a "not in the cache" error."""
    response = getattr(error, "response", getattr(error.__cause__, "response", None))
    return getattr(response, "status_code", None)


@contextmanager
def _explaining(repo: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except SetupError:
        raise
    except Exception as error:  # the Hub client lets its HTTP library's errors through
        if isinstance(error, errors.HFValidationError) or _status(error) in (401, 403, 404):
            raise SetupError(
                f"{repo} is neither a folder here nor a public model on the Hub. Check the name."
            ) from error
        if isinstance(error, OSError) and error.errno and error.filename:
            raise SetupError(f"{repo} cannot be saved to {error.filename}: {error.strerror}.") from error
        raise SetupError(
            f"{repo} is not on this computer, and the Hub cannot be reached. Check the network."
        ) from error
