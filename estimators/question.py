"""Which information is asked for."""

from dataclasses import dataclass

from estimators.checks import check_positive
from estimators.data.labels import Names, spelt_out


@dataclass
class Question:
    """The options of `directed_information` and `mutual_information` that say so."""

    order: int | None  # 0 for independent rows, and None to choose the lags from the data
    same_step: bool = False
    given: Names = None
    season: float | None = None
    detrend: bool = False
    unordered: bool = False

    def __post_init__(self) -> None:
        if self.season is not None:
            check_positive("season", self.season)
            if self.season < 2:
                raise ValueError(
                    f"season is a cycle's length in rows, at least 2, not {self.season}"
                )

    @property
    def extras(self) -> list[str]:
        """The options in use that only some models and intervals can serve."""
        given = spelt_out(self.given, ())
        asked = {
            "same_step": self.same_step,
            "given": given,
            "season": self.season,
            "detrend": self.detrend,
        }
        return [name for name, value in asked.items() if value]
