"""What the readers left out of a table, or read in one of several possible ways."""

from enum import StrEnum

from rankgap.core.notes import Note
from rankgap.core.words import counted, listing, quoted
from rankgap.errors import option


class Line(StrEnum):
    """Why a row of a file is not an observation."""

    ABOVE = "text above the table"
    UNDER = "text under the table"
    UNITS = "units, codes or totals, not an observation"
    FOOTER = "a footnote or summary, not an observation"
    SUMS = "the sums of the rows above, not an observation"


class Label(StrEnum):
    """Why a column is not a variable."""

    TEXT = "text"
    DATES = "dates"
    YEARS = "years"
    TIMES = "times"
    RUNNING = "running numbers"
    IDENTIFIERS = "identifiers"
    GROUPS = "groups"
    SUMS = "the sums of the others"
    SURVEY = "the survey tool's own"
    ANNOTATION = "gene annotation"
    DROPPED = "as asked"
    UNCHOSEN = "not chosen"


class SkippedRows(Note):
    first: tuple[str, ...]
    count: int
    reason: Line

    def __str__(self) -> str:
        return f"Skipped {listing(self.first, 3, self.count)}: {self.reason}."


class SkippedComments(Note):
    count: int

    def __str__(self) -> str:
        return f"Skipped {self.count:,} comment line(s) starting with #."


class SkippedEmpty(Note):
    count: int
    unit: str

    def __str__(self) -> str:
        return f"Skipped {self.count:,} {self.unit}(s) with no data between the observations."


class NumericHeader(Note):
    row: str

    def __str__(self) -> str:
        return f"Took {self.row} for the header; {option('header', False)} makes it data."


class TransformRow(Note):
    row: str

    def __str__(self) -> str:
        return f"Took {self.row} for FRED's transformation codes."


class FirstTable(Note):
    next_header: str

    def __str__(self) -> str:
        return f"Read the first of several tables; the next is headed by {self.next_header}."


class MarkedTable(Note):
    mark: str

    def __str__(self) -> str:
        return f"Read the table under {quoted(self.mark)}, and skipped the rest of the file."


class ChosenSheet(Note):
    name: str
    visible: tuple[str, ...]
    hidden: int

    def __str__(self) -> str:
        known = listing([quoted(name) for name in self.visible])
        hidden = f" (and {self.hidden} hidden)" if self.hidden else ""
        return (
            f"Read sheet {quoted(self.name)} of {known}{hidden}; {option('sheet')} chooses another."
        )


class ChosenMember(Note):
    name: str
    count: int

    def __str__(self) -> str:
        return f"Read {quoted(self.name)}, one of {self.count:,} in the archive."


class ThousandsCommas(Note):
    example: str

    def __str__(self) -> str:
        return f"Took commas in numbers such as {quoted(self.example)} for thousands separators."


class DroppedFlags(Note):
    count: int
    example: str

    def __str__(self) -> str:
        return (
            f"Ignored the flag after {counted(self.count, 'number')}, as in {quoted(self.example)}."
        )


class DroppedUnits(Note):
    units: tuple[str, ...]

    def __str__(self) -> str:
        units = listing([quoted(unit) for unit in self.units])
        return f"Ignored {units} after every number of a column."


class MissingCodes(Note):
    codes: tuple[str, ...]
    count: int | None
    """None for data that are not loaded."""

    def __str__(self) -> str:
        cells = "" if self.count is None else f" in {counted(self.count, 'cell')}"
        return f"Read {listing(self.codes)} as missing{cells}."


class SetAside(Note):
    columns: tuple[tuple[str, Label, str], ...]
    """Each column's title, what it holds, and an example if that is text."""

    def described(self) -> str:
        return listing(
            [
                f"{title} ({kind}{f' such as {quoted(example)}' if example else ''})"
                for title, kind, example in self.columns
            ],
            10,
        )

    def __str__(self) -> str:
        return f"Set aside column{'s' * (len(self.columns) > 1)} {self.described()}."


class SetAsideGroup(Note):
    kind: Label
    titles: tuple[str, ...]

    def __str__(self) -> str:
        columns = "column" if len(self.titles) == 1 else "columns"
        return f"Set aside {self.kind} {columns} {listing(self.titles, 10)}."


class CodedAnswers(Note):
    codes: tuple[tuple[str, int], ...]
    """Empty for yes and no."""
    titles: tuple[str, ...]

    def __str__(self) -> str:
        codes = listing([f"{quoted(answer)} as {code}" for answer, code in self.codes], 11)
        return f"Read {codes or 'yes/no or true/false as 1/0'} in {listing(self.titles)}."


class OrderedCategories(Note):
    titles: tuple[str, ...]

    def __str__(self) -> str:
        return f"Numbered the ordered categories of {listing(self.titles)} from 1."


class GenesInRows(Note):
    genes: int
    samples: int

    def __str__(self) -> str:
        return (
            f"The file seems to hold {self.genes:,} genes by {self.samples:,} samples; "
            f"{option('transpose', True)} makes the samples the observations."
        )


class CellsAsRows(Note):
    other_features: int

    def __str__(self) -> str:
        left = f", without {counted(self.other_features, 'other feature')}"
        return f"Read the 10x matrix as cells by genes{left * bool(self.other_features)}."


class ChosenLayer(Note):
    name: str
    layers: tuple[str, ...]

    def __str__(self) -> str:
        known = listing([quoted(name) for name in self.layers])
        return (
            f"Read the matrix {quoted(self.name)}. To choose among {known}, "
            f"read the data with {option('layer')}."
        )


class Triangle(Note):
    part: str
    diagonal: bool

    def __str__(self) -> str:
        return f"Read the {self.part} triangle, with{'' if self.diagonal else 'out'} its diagonal."


class RowLabels(Note):
    example: str

    def __str__(self) -> str:
        return f"Set aside the row labels, such as {quoted(self.example)}."
