"""What the product says when something is wrong, or worth knowing."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Message:
    """An English sentence with blanks. The page translates the template, then fills them."""

    template: str
    values: dict[str, object] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.template.format(**self.values)


def message(template: str, **values: object) -> Message:
    return Message(template, values)


class InputError(ValueError):
    """Input that cannot be used, with a message that a student can act on."""

    def __init__(self, template: str, **values: object) -> None:
        self.message = Message(template, values)
        super().__init__(str(self.message))


class SetupError(InputError):
    """A model, file or folder that cannot be used."""

    def __init__(self, cause: str) -> None:
        super().__init__("{cause}", cause=cause)
