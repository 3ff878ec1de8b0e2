"""Does the second sentence follow the first?"""

from dataclasses import dataclass

from bertdemo.errors import message
from bertdemo.model.config import IS_NEXT, NEXT_SENTENCE_LABELS, NOT_NEXT
from bertdemo.tasks.model import Model
from bertdemo.tasks.result import Result
from bertdemo.text.encoding import Encoding


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    probability: float  # that the second follows the first

    @property
    def follows(self) -> bool:
        return self.probability >= 0.5

    @property
    def label(self) -> str:
        return NEXT_SENTENCE_LABELS[IS_NEXT if self.follows else NOT_NEXT]

    def summary(self) -> str:
        return f"{self.label}: the second follows the first with probability {self.probability:.1%}"


def next_sentence(model: Model, first: str, second: str) -> Verdict:
    model.head("next_sentence")
    return judge(model, model.frame(*read_pair(model, first, second)))


def read_pair(model: Model, first: str, second: str) -> tuple[Encoding, Encoding]:
    return model.tokenizer.read(first, message("first sentence")), model.tokenizer.read(
        second, message("second sentence")
    )


def judge(model: Model, encoding: Encoding) -> Verdict:
    cls_vector = model.encode(encoding, read_at=[0])[0]
    return Verdict(model.probabilities("next_sentence", cls_vector)[IS_NEXT].item(), encoding=encoding)
