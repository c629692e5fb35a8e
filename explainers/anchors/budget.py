"""The limit on the rows that a search may give the model."""

from dataclasses import dataclass

from ..blackbox import BlackBox
from ..errors import require_number

DEFAULT_BUDGET = 200_000
MIN_BUDGET = 1_000


class BudgetSpent(Exception):
    """The next call to the model would pass the budget. A search catches it and returns its best."""


@dataclass
class Budget:
    run: BlackBox
    limit: int
    #: Held back from the search, so that whatever it finds can still be tested.
    reserved: int = 0

    def __post_init__(self) -> None:
        require_number("budget", self.limit, MIN_BUDGET, whole=True)

    @property
    def left(self) -> int:
        return self.limit - self.reserved - self.run.model_rows

    def require(self, rows: int) -> None:
        if rows > self.left:
            raise BudgetSpent
