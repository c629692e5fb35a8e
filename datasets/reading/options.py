"""What a user can settle about a file, where the reader would otherwise work it out or ask."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...explainers.errors import InputError, require_choice


@dataclass(frozen=True)
class ReadOptions:
    """None leaves it to the reader."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    day_first: bool | None = None
    #: False keeps dates as the text in the file, as a model fitted on that text wants them.
    dates: bool = True

    def __post_init__(self) -> None:
        require_choice("decimal", self.decimal, [".", ",", None])
        require_choice("header", self.header, [True, False, None])
        require_choice("day_first", self.day_first, [True, False, None])
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"separator must be one character, such as ';', not {self.separator!r}.")


class AmbiguityError(InputError):
    """The file can be read in two ways. `choices` maps each reading, in words, to its value of `option`."""

    def __init__(self, question: str, option: str, choices: Mapping[str, object]) -> None:
        super().__init__(question, option, choices)
        self.question, self.option, self.choices = question, option, choices

    def __str__(self) -> str:
        settings = " or ".join(f"{self.option}={value!r}" for value in self.choices.values())
        return f"{self.question} Set {settings}."
