"""What `auto` did to the data before it counted."""

from rankgap.core.notes import Note
from rankgap.core.words import counted


class TookLogarithms(Note):
    def __str__(self) -> str:
        return "auto took logarithms of the cells. The rows' overall level can be a factor."


class ClippedCells(Note):
    cells: int

    def __str__(self) -> str:
        return f"auto pulled in {counted(self.cells, 'wild cell')}."


class ReweightedRows(Note):
    rows: int

    def __str__(self) -> str:
        return f"auto reweighted {counted(self.rows, 'row')} with unusual noise."


class KeptUnits(Note):
    def __str__(self) -> str:
        return "auto kept the columns' own units, in which the noise is equal."


class OnlyLeading(Note):
    def __str__(self) -> str:
        return "auto assumes that the last of the given eigenvalues are noise."


class NoiseNotReached(Note):
    count: int

    def __str__(self) -> str:
        return (
            f"auto stopped at {self.count:,} eigenvalues without reaching the noise, so there may "
            "be more components."
        )
