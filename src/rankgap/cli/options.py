"""The options that several commands share."""

from typing import Annotated, Any

from typer import Argument, Option

from rankgap.errors import InputError

File = Annotated[
    str,
    Argument(
        help="Text, Excel, SPSS, Stata, SAS, Parquet, NumPy, .h5ad, 10x, PLINK, or - for stdin."
    ),
]
N = Annotated[
    int | None, Option("--n", help="The file is a covariance or correlation matrix of N rows.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Seed = Annotated[int, Option(help="For whatever is random.")]
Transpose = Annotated[bool, Option("--transpose", help="Variables are in rows.")]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first row holds names.")
]
Decimal = Annotated[str | None, Option(help="The decimal mark, where the file leaves it unclear.")]
Drop = Annotated[list[str] | None, Option(help="Columns to leave out, written as for --columns.")]
Columns = Annotated[
    list[str] | None,
    Option(help="The columns to analyse: names, positions, ranges and patterns, as in Q1:Q9,B*."),
]
Missing = Annotated[
    list[str] | None, Option(help="A number or word that marks a missing cell. Repeat it for more.")
]
Sep = Annotated[str | None, Option(help="What separates the cells: a character, tab or space.")]
Layer = Annotated[str | None, Option(help="The layer of an .h5ad file, or raw.")]
Transform = Annotated[str, Option(help="auto, none, diff, logdiff or log.")]
Covariates = Annotated[
    list[str] | None, Option(help="What to regress out: a file, or names of columns.")
]
Correlation = Annotated[
    str | None, Option(help="pearson (the default), or polychoric for ordered answers.")
]
Sheet = Annotated[str | None, Option(help="The worksheet, or an archive's member.")]


def read(
    file: str,
    square: bool,
    transpose: bool,
    header: bool | None,
    decimal: str | None,
    drop: list[str] | None,
    sheet: str | None,
    *,
    columns: list[str] | None = None,
    missing: list[str] | None = None,
    sep: str | None = None,
    layer: str | None = None,
) -> Any:
    from rankgap.io.read import read_table

    table = read_table(
        file,
        square=square,
        transpose=transpose,
        header=header,
        decimal=decimal,
        drop=drop or (),
        sheet=sheet,
        columns=columns or None,
        missing=missing or (),
        sep=sep,
        layer=layer,
    )
    if not square and table.lists_eigenvalues:
        raise InputError(
            "The file is one list of falling numbers; if they are eigenvalues, give the numbers of "
            "observations and variables with --n and --p."
        )
    return table


def flag(name: str, value: object) -> str:
    """A keyword of the library as the command line spells it."""
    name = "method" if name == "methods" else name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name}" if value is None else f"--{name} {value}"
