"""Why `auto` gave its answer, in terms of figures that the user can see."""

from abc import abstractmethod

from rankgap.core.notes import Note
from rankgap.core.words import counted

LIKELY = 0.5
VISIBLE_GAP = 1.15


class Reason(Note):
    """A `headline` with the answer, and the `grounds` for it."""

    rank: int

    def __str__(self) -> str:
        return f"{self.headline()}. {self.grounds()}".strip()

    def headline(self) -> str:
        return counted(self.rank, "factor")

    @abstractmethod
    def grounds(self) -> str: ...


class NoNoise(Reason):
    def grounds(self) -> str:
        return f"The data have no noise: all eigenvalues after the first {self.rank} are zero."


class Weighed(Reason):
    """The facts behind a rank that the network chose.

    Attributes
    ----------
    chance, runner_up
        The probability of `rank`, and the likeliest other rank with its own.
    last, following
        The ordinary eigenvalues on either side of the cut. There is no last one at rank 0.
    correlated
        Whether the columns are plainly not independent.
    floor
        Whether the eigenvalues end in the bulk that noise makes.
    """

    chance: float
    runner_up: tuple[int, float]
    plausible: tuple[int, int]
    detectable: int
    last: float | None
    following: float
    correlated: bool
    floor: bool

    def grounds(self) -> str:
        return " ".join(filter(None, (self._gap(), self._doubt(), self._floor())))

    def headline(self) -> str:
        answer = f"{counted(self.rank, 'factor')} ({percent(self.chance)})"
        if not (minor := self.detectable - self.rank):
            return answer
        also, stand = "also " * bool(self.rank), "stands" if minor == 1 else "stand"
        return f"{answer}; {counted(minor, 'minor component')} {also}{stand} above the noise"

    def _gap(self) -> str:
        if self.last is None:
            largest = f"the largest eigenvalue, {self.following:.3g},"
            if self.correlated or self.detectable:
                return f"The columns are correlated, but {largest} does not stand apart."
            return f"{largest.capitalize()} is about what noise gives."
        if self.last < VISIBLE_GAP * self.following:
            return ""
        return f"Eigenvalue {self.rank} is {self.last:.3g}, and the next is {self.following:.3g}."

    def _doubt(self) -> str:
        (low, high), (other, chance) = self.plausible, self.runner_up
        if self.chance < LIKELY and high - low > 1:
            return "No clear gap in the spectrum settles the number."
        return f"The likeliest other number is {other} ({percent(chance)})." * (low < high)

    def _floor(self) -> str:
        return "The eigenvalues keep falling, with no noise floor." * (not self.floor)


def percent(chance: float) -> str:
    return "over 99%" if chance > 0.99 else f"{chance:.0%}"
