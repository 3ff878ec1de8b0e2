"""Readable names for the usual labels. A model's own labels are shown as they are."""

from bertdemo.errors import message
from bertdemo.ui.language import said

_TITLES = {
    "negative": message("negative"),
    "positive": message("positive"),
    "entailment": message("entailment"),
    "neutral": message("neutral"),
    "contradiction": message("contradiction"),
    "ADJ": message("adjective"),
    "ADP": message("preposition"),
    "ADV": message("adverb"),
    "AUX": message("auxiliary verb"),
    "CCONJ": message("coordinating conjunction"),
    "DET": message("determiner"),
    "INTJ": message("interjection"),
    "NOUN": message("noun"),
    "NUM": message("numeral"),
    "PART": message("particle"),
    "PRON": message("pronoun"),
    "PROPN": message("proper noun"),
    "PUNCT": message("punctuation"),
    "SCONJ": message("subordinating conjunction"),
    "SYM": message("symbol"),
    "VERB": message("verb"),
    "X": message("other"),
}


def label_title(label: str) -> str:
    return said(_TITLES[label]) if label in _TITLES else label
