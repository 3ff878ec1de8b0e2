"""Gather the files that a Hugging Face Space needs, and upload them."""

import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, SpaceHardware
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from bertdemo.errors import SetupError
from bertdemo.paths import ASSETS

_PACKAGE = Path(__file__).resolve().parent
_TOP = ASSETS.parent  # a checkout, or the installed package
_TOP_FILES = ("app.py", "requirements.txt", "README.md", "LICENSE")

_CPU_TORCH = "--extra-index-url https://download.pytorch.org/whl/cpu\n"
# ZeroGPU runs only the releases that it lists. These are the newest.
_ZERO_GPU_PYTHON = 'python_version: "3.12"'
_ZERO_GPU_TORCH = "torch==2.11.0\nspaces"
_ZERO_GPU_FUNCTION = '''import spaces


@spaces.GPU
def unused() -> None:
    """ZeroGPU starts only an app that has a GPU function. Nothing calls it: the model runs on the CPU."""


'''
_ABOUT = """
# Learn BERT

This Space was uploaded by `bertdemo space`. The [model card](assets/model/README.md) says how its model was trained.
"""


def publish(repo: str | None, folder: Path | None, zero_gpu: bool = False) -> None:
    if repo and not folder:
        print(f"Uploaded. The Space starts once it is built:\n  {upload(repo, zero_gpu)}")
    elif folder and not repo:
        gather(folder, zero_gpu)
        print(f"The Space's files are in {folder}.")
    else:
        raise SetupError("Name a Space as USER/NAME, or give --folder, but not both.")


def gather(folder: Path, zero_gpu: bool) -> None:
    if folder.is_dir() and any(folder.iterdir()):
        raise SetupError(f"{folder} is not empty. Choose a new folder.")
    if any(folder.resolve().is_relative_to(source) for source in (_PACKAGE, ASSETS)):
        raise SetupError(f"{folder} is inside the files to be copied. Choose another folder.")
    # A wheel keeps assets/ and the top files inside the package.
    shutil.copytree(
        _PACKAGE, folder / "bertdemo", ignore=shutil.ignore_patterns(".*", "__pycache__", "assets", *_TOP_FILES)
    )
    shutil.copytree(ASSETS, folder / "assets", ignore=shutil.ignore_patterns(".*"))
    texts = {name: (_TOP / name).read_text(encoding="utf-8") for name in _TOP_FILES}
    # The rest of the README links to pages that a Space does not get.
    texts["README.md"] = "".join(texts["README.md"].partition("\n---\n")[:2]) + _ABOUT
    if zero_gpu:
        texts["README.md"] = re.sub(r"(?m)^python_version:.*", _ZERO_GPU_PYTHON, texts["README.md"])
        texts["requirements.txt"] = re.sub(r"(?m)^torch\b.*", _ZERO_GPU_TORCH, texts["requirements.txt"])
        texts["app.py"] = _ZERO_GPU_FUNCTION + texts["app.py"]
    else:
        texts["requirements.txt"] += _CPU_TORCH
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")


def upload(repo: str, zero_gpu: bool) -> str:
    if not re.fullmatch(r"[^/]+/[^/]+", repo):
        raise SetupError(f"Name the Space as USER/NAME, not {repo}.")
    hub, hardware = HfApi(), SpaceHardware.ZERO_A10G if zero_gpu else None
    with TemporaryDirectory() as folder:
        gather(Path(folder), zero_gpu)
        try:
            url = hub.create_repo(repo, repo_type="space", space_sdk="gradio", space_hardware=hardware, exist_ok=True)
            hub.upload_folder(
                repo_id=repo,
                repo_type="space",
                folder_path=folder,
                delete_patterns=["bertdemo/*", "assets/*"],  # what an earlier upload left
                commit_message="Upload bertdemo",
            )
        except Exception as error:  # the Hub client lets its HTTP library's errors through
            raise SetupError(f"{repo} was not uploaded. {_cause(error)}") from error
    return str(url)


def _cause(error: Exception) -> str:
    if isinstance(error, HFValidationError):
        return str(error)
    if not isinstance(error, HfHubHTTPError):
        return f"Check the network: {error}"
    status = error.response.status_code
    advice = {
        401: "Sign in with `hf auth login`.",
        402: "CPU Basic needs a paid plan. A free account can use --zero-gpu.",
        403: "Sign in with a token that may write there: `hf auth login`.",
    }
    return f"The Hub says: {error.server_message or status}. {advice.get(status, '')}".strip()
