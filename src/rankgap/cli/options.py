"""The options that several commands share."""

from typing import Annotated, Any

from typer import Argument, Option

File = Annotated[
    str, Argument(help="CSV, TSV, text (also .gz), Excel, Parquet, .npy, Matrix Market, or -.")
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
Drop = Annotated[list[str] | None, Option(help="A column to leave out, by name or position.")]
Sheet = Annotated[str | None, Option(help="The worksheet, by name or position.")]


def read(
    file: str,
    square: bool,
    transpose: bool,
    header: bool | None,
    decimal: str | None,
    drop: list[str] | None,
    sheet: str | None,
) -> Any:
    from rankgap.io.read import read_table

    return read_table(
        file,
        square=square,
        transpose=transpose,
        header=header,
        decimal=decimal,
        drop=drop or (),
        sheet=sheet,
    )


def flag(name: str, value: object) -> str:
    """A keyword of the library as the command line spells it."""
    name = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name}" if value is None else f"--{name} {value}"
