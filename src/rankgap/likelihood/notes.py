"""What to know about one likelihood ratio test."""

from rankgap.core.notes import Note
from rankgap.core.words import listing
from rankgap.factor.maximum_likelihood import LOWEST_UNIQUENESS
from rankgap.likelihood.normality import Distortion


class Unchecked(Note):
    """There were no rows to check, or the user waived the check."""

    def __str__(self) -> str:
        return (
            "Normal, independent rows are assumed, not checked; heavy tails, yes/no items or a "
            "time series void the test."
        )


class Corrected(Note):
    """The distortion that the p-value allows for, and the p-value without that."""

    distortion: Distortion
    uncorrected: float

    def __str__(self) -> str:
        kind = "dependent" if self.distortion.dependence > 1 else "non-normal"
        return (
            f"The p-value is corrected for {kind} rows: {self.distortion}. "
            f"Assuming normal, independent rows would give {self.uncorrected:.4g}."
        )


class TooLiberal(Note):
    """The chosen calibration rejects true models too often at this n and p."""

    calibration: str

    def __str__(self) -> str:
        return f"The {self.calibration} p-value is too small at this size; use saddlepoint."


class Heywood(Note):
    """The variables, counted from 0, whose uniqueness is at its bound."""

    variables: tuple[int, ...]

    def __str__(self) -> str:
        positions = listing([str(j + 1) for j in self.variables], 10)
        return (
            f"Heywood case: the uniqueness is at its lower bound, {LOWEST_UNIQUENESS}, in "
            f"variable(s) {positions}, counted from 1. The p-value is then only a guide."
        )
