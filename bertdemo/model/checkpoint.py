"""Model folders in the Hugging Face layout: `config.json`, `model.safetensors`, `tokenizer.json`."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
import tokenizers
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from bertdemo.errors import SetupError
from bertdemo.model.config import Config
from bertdemo.model.config_file import check_architecture, classifier_head, config_from_json, config_to_json
from bertdemo.model.heads import Network
from bertdemo.model.names import modern_name, name_on_disk
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import CLS, MASK, PAD, SEP, UNK

CONFIG, WEIGHTS, TOKENIZER = "config.json", "model.safetensors", "tokenizer.json"
TOKENIZER_CONFIG, VOCABULARY = "tokenizer_config.json", "vocab.txt"
# In the order of downloading: once the weights are there, so is the rest.
MODEL_FILES = (CONFIG, TOKENIZER_CONFIG, TOKENIZER, VOCABULARY, WEIGHTS)
_PICKLE = "pytorch_model.bin"

Prepare = Callable[[Network], Network]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only once it is whole."""
    scratch = path.with_name(path.name + ".partial")
    yield scratch
    with scratch.open("rb+") as written:
        os.fsync(written.fileno())
    scratch.chmod(0o644)  # safetensors makes its files private, and a server may run as another user
    scratch.replace(path)


def write_json(path: Path, content: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    with _reading(path):
        return json.loads(path.read_bytes())


def save_model(folder: Path, network: Network, tokenizer: Tokenizer, dtype: torch.dtype = torch.float16) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {
        name_on_disk(name): tensor.to("cpu", dtype).contiguous() for name, tensor in network.state_dict().items()
    }
    with replacing(folder / WEIGHTS) as scratch:
        safetensors.torch.save_file(tensors, scratch, metadata={"format": "pt"})
    with replacing(folder / TOKENIZER) as scratch:
        tokenizer.backend.save(str(scratch), pretty=False)
    write_json(
        folder / TOKENIZER_CONFIG,
        {
            # BertTokenizer would replace our normaliser with its own.
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_input_names": ["input_ids", "token_type_ids", "attention_mask"],
            "model_max_length": network.config.shape.max_tokens,
            **{"pad_token": PAD, "unk_token": UNK, "cls_token": CLS, "sep_token": SEP, "mask_token": MASK},
        },
    )
    write_json(folder / CONFIG, config_to_json(network.config, tokenizer.pad.id))


def open_model(folder: Path, prepare: Prepare = Network.float) -> tuple[Network, Tokenizer]:
    network, tokenizer = open_network(folder, prepare), open_tokenizer(folder)
    if tokenizer.size > network.config.vocab_size:
        raise SetupError(f"The tokenizer in {folder} has more tokens than the model has embeddings.")
    return network, tokenizer


def open_network(folder: Path, prepare: Prepare = Network.float) -> Network:
    """`prepare` is given the weights in the type that the file has."""
    stored = read_json(folder / CONFIG)
    with _reading(folder / CONFIG):
        check_architecture(stored)
    if (folder / _PICKLE).exists() and not (folder / WEIGHTS).exists():
        raise without_safetensors(folder)
    with _reading(folder / WEIGHTS):
        tensors = {modern_name(name): tensor for name, tensor in safetensors.torch.load_file(folder / WEIGHTS).items()}
    with _reading(folder / CONFIG):
        config = config_from_json(stored, tensors)
        if classifier := classifier_head(stored):
            tensors = {name.replace("classifier.", f"{classifier[0]}."): tensor for name, tensor in tensors.items()}
    with _reading(folder / WEIGHTS):
        return prepare(_network_of(config, tensors))


def without_safetensors(source: str | Path) -> SetupError:
    return SetupError(f"{source} has no {WEIGHTS}. Other formats can run code, and are refused.")


def open_tokenizer(folder: Path) -> Tokenizer:
    if (folder / VOCABULARY).exists() and not (folder / TOKENIZER).exists():
        settings = read_json(folder / TOKENIZER_CONFIG) if (folder / TOKENIZER_CONFIG).exists() else {}
        with _reading(folder / VOCABULARY):
            built = tokenizers.BertWordPieceTokenizer(
                str(folder / VOCABULARY),
                lowercase=settings.get("do_lower_case", True),
                strip_accents=settings.get("strip_accents"),
                handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
            )
            return Tokenizer(tokenizers.Tokenizer.from_str(built.to_str()))
    with _reading(folder / TOKENIZER):
        return Tokenizer(tokenizers.Tokenizer.from_file(str(folder / TOKENIZER)))


class _WithoutRandomWeights(TorchFunctionMode):
    """Skip drawing weights that are about to be replaced. The meta device does too, but takes a second to import."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return None if getattr(func, "__module__", "") == "torch.nn.init" else func(*args, **kwargs or {})


def _network_of(config: Config, tensors: dict[str, Tensor]) -> Network:
    with _WithoutRandomWeights():
        network = Network(config)
    weights = {name: tensors[name_on_disk(name)] for name in network.state_dict()}
    network.load_state_dict(weights, assign=True)
    return network.eval().requires_grad_(False)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    if not path.is_file():
        raise SetupError(f"{path} is missing.")
    try:
        yield
    except SetupError:
        raise
    except Exception as error:  # tokenizers raises nothing narrower
        cause = f"it has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())[:200]
        raise SetupError(f"{path} is damaged or incomplete: {cause}") from error
