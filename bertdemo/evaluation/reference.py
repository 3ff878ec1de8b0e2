"""The published models that a model is scored beside."""

from collections.abc import Iterable

from bertdemo.tasks.bert import Bert
from bertdemo.tasks.model import Model

MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
BY_LANGUAGE = {"en": "google-bert/bert-base-uncased", "zh": "google-bert/bert-base-chinese"}

References = dict[str, Model]  # by language


def open_references(languages: Iterable[str]) -> References:
    names = {language: BY_LANGUAGE.get(language, MULTILINGUAL) for language in languages}
    opened = {name: Bert.open(name) for name in dict.fromkeys(names.values())}
    return {language: opened[name] for language, name in names.items()}
