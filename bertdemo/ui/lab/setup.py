"""A visitor's text and settings, turned into the trainer's own data and recipe."""

from dataclasses import dataclass, replace

from bertdemo.errors import InputError, message
from bertdemo.text.limits import checked_text
from bertdemo.text.sentences import guess_language
from bertdemo.text.tokenizer import Tokenizer
from bertdemo.text.vocabulary import TokenKind, learn_vocabulary
from bertdemo.training.corpus import Corpus
from bertdemo.training.data import Data, gather
from bertdemo.training.dataset import StageDataset
from bertdemo.training.documents import read_sentences
from bertdemo.training.masking import Masking
from bertdemo.training.recipes import SMALL, Recipe, Stage
from bertdemo.training.sources import Style, TextSource

MAX_TEXT_CHARACTERS = 100_000
_VOCABULARY_SIZE = 4000
# Narrow, and shown short pairs, a model learns visibly in ten seconds on one core.
_SHAPE = replace(SMALL.shape, hidden_size=64, feed_forward_size=128)


@dataclass(frozen=True)
class Settings:
    """Shares are in percent. The defaults of the first four are BERT's own."""

    rate: int = 15
    masked: int = 80
    random: int = 10
    most_masks: int = 20
    length: int = 32
    batch: int = 32
    seed: int = 0

    def recipe(self) -> Recipe:
        fates = self.masked / 100, self.random / 100, (100 - self.masked - self.random) / 100
        style = Style(self.length, Masking(self.rate / 100, fates, self.most_masks))
        return replace(SMALL, shape=_SHAPE, stages=(Stage("pre-training", 1, self.batch, {"text": 1}, style),))

    def dataset(self, data: Data) -> StageDataset:
        return StageDataset(self.recipe().stages[0], data.train, self.seed, self.length)


def prepare(text: str, kind: TokenKind) -> Data:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            "The page trains on {limit:,} characters at most. The command line takes any size.",
            limit=MAX_TEXT_CHARACTERS,
        )
    if "\ufffd" in text or "\0" in text:
        raise InputError("This is not UTF-8 text. Save the file again as UTF-8.")
    lines = checked_text(text, message("text"), MAX_TEXT_CHARACTERS).splitlines()
    tokenizer = Tokenizer(learn_vocabulary(lines, _VOCABULARY_SIZE, kind))
    source = TextSource("text", guess_language(text), Corpus.build(read_sentences(lines), tokenizer), tokenizer)
    if not (source.size and source.has_pairs):
        raise InputError("Pairs need two sentences in a row, with no blank line between them. Add more text.")
    return gather([source], [], {})
