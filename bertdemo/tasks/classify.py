"""One label for a text or a pair, read from [CLS]."""

from dataclasses import dataclass

from bertdemo.errors import message
from bertdemo.model.config import HeadName
from bertdemo.tasks.model import Model
from bertdemo.tasks.result import Result
from bertdemo.text.encoding import Encoding


@dataclass(frozen=True, repr=False)
class Classification(Result):
    probabilities: dict[str, float]

    @property
    def label(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    def summary(self) -> str:
        return (
            f"{self.label} (" + ", ".join(f"{label} {share:.1%}" for label, share in self.probabilities.items()) + ")"
        )


def sentiment(model: Model, text: str) -> Classification:
    return _classify(model, "sentiment", model.tokenizer.read(text, message("text")))


def inference(model: Model, premise: str, hypothesis: str) -> Classification:
    read = model.tokenizer.read
    return _classify(model, "inference", read(premise, message("premise")), read(hypothesis, message("hypothesis")))


def _classify(model: Model, head: HeadName, *texts: Encoding) -> Classification:
    labels, encoding = model.head(head).labels, model.frame(*texts)
    probabilities = model.probabilities(head, model.encode(encoding, read_at=[0])[0])
    return Classification(dict(zip(labels, probabilities.tolist(), strict=True)), encoding=encoding)
