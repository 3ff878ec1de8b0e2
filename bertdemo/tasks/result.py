"""What every result has in common."""

from dataclasses import dataclass, field

from bertdemo.text.encoding import Encoding


@dataclass(frozen=True, repr=False)
class Result:
    encoding: Encoding = field(kw_only=True)  # what the model received

    @property
    def notices(self) -> list[str]:
        """What was done to the input, such as cutting it, or what in it the model cannot read."""
        return [str(notice) for notice in self.encoding.notices]

    def summary(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join([self.summary(), *(f"Note: {notice}" for notice in self.notices)])
