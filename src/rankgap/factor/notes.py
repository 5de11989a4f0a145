"""What should be known about a solution."""

from rankgap.core.notes import Note
from rankgap.core.words import counted
from rankgap.errors import option
from rankgap.factor.maximum_likelihood import LOWEST_UNIQUENESS
from rankgap.prepare.prepared import Lines


class UsedComponents(Note):
    """Why maximum likelihood was passed over; in a comparison, perhaps only from some k on."""

    reason: str
    first: int | None = None

    def __str__(self) -> str:
        which = "These" if self.first is None else f"From k = {self.first} on, these"
        return f"{which} are principal components, not common factors, because {self.reason}."


class OnRecordedScale(Note):
    """The number of factors came from logarithms, and the solution did not."""

    def __str__(self) -> str:
        return (
            "This solution is of the cells as they were recorded. For one on a log scale, give "
            f"their logarithms, or {option('transform', 'log')} if none is 0."
        )


class FromIncompleteRows(Note):
    """The fit did not use filled cells. `n` is the mean number of rows behind a correlation."""

    n: float
    settled: bool

    def __str__(self) -> str:
        return (
            "The factors were fitted to correlations of the observed cells alone; the fit indices "
            f"use n = {self.n:,.0f}, the mean number of rows that two columns share."
            + " The EM estimate of those correlations had not settled."
            * (not self.settled)
        )


class IndicesFromPearson(Note):
    """The loadings are those of polychoric correlations, on which chi-square is far too large."""

    def __str__(self) -> str:
        return (
            "Eigenvalues, fit indices and tests refer to the Pearson correlations, since the "
            "indices are not valid on polychoric ones. "
            f"For Pearson loadings too, give {option('correlation', 'pearson')}."
        )


class TooFewAnswers(Note):
    """The items are ordinal, but their polychoric matrix is not positive definite."""

    def __str__(self) -> str:
        return (
            "Used Pearson correlations, which understate the loadings of ordinal items, because "
            "the polychoric ones contradict each other. "
            f"To have them mended and used, give {option('correlation', 'polychoric')}."
        )


class Heywood(Note):
    """Variables that k factors explain wholly."""

    k: int
    columns: Lines

    def __str__(self) -> str:
        return (
            f"Heywood case with {counted(self.k, 'factor')}: the uniqueness is at its lower bound, "
            f"{LOWEST_UNIQUENESS}, in {self.columns}. The solution is improper; fit fewer factors, "
            "or drop near-duplicate columns."
        )


class FailedFit(Note):
    """The fit of k factors did not converge."""

    k: int
    reason: str

    def __str__(self) -> str:
        return (
            f"The fit of {counted(self.k, 'factor')} failed: {self.reason}. Its loadings are those "
            "of the last step; do not report them."
        )


class UnfinishedRotation(Note):
    """The rotation ran out of steps."""

    rotation: str

    def __str__(self) -> str:
        return f"The {self.rotation} rotation did not converge; fit fewer factors, or try another."
