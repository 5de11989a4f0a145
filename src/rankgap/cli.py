"""The `rankgap` command. Heavy imports wait inside the commands, so that --help is quick."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from rankgap.errors import InputError

BAD_INPUT, FAILED = 2, 1

app = typer.Typer(
    help="How many factors, or principal components, does this data have?",
    epilog="Exit codes: 0 a result was printed, 1 the work failed, 2 the input cannot be used.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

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


@app.command()
def estimate(
    file: File,
    method: Annotated[
        list[str] | None, Option(help="A method to run, or 'all'. Repeat it for more.")
    ] = None,
    max_rank: Annotated[int | None, Option(help="The search bound. auto sets its own.")] = None,
    scale: Annotated[
        bool | None, Option("--scale/--no-scale", help="Standardise the columns (the default).")
    ] = None,
    n: N = None,
    p: Annotated[
        int | None, Option("--p", help="With --n: the file lists eigenvalues of P variables.")
    ] = None,
    as_json: Json = False,
    plot: Annotated[Path | None, Option(help="Save a plot (.png, .pdf or .svg).")] = None,
    seed: Seed = 0,
    transpose: Transpose = False,
    header: Header = None,
    decimal: Decimal = None,
    drop: Drop = None,
    sheet: Sheet = None,
) -> None:
    """Count the factors in a data file, and say why."""
    if plot is not None:
        _check_plot_path(plot)
    with _progress() as progress:
        from rankgap import api

        table = _read(file, n is not None or p is not None, transpose, header, decimal, drop, sheet)
        result = api.estimate(
            **{"data" if p is None else "eigenvalues": table},
            n=n,
            p=p,
            methods=[name for names in method for name in names.split(",")] if method else None,
            max_rank=max_rank,
            scale=scale,
            seed=seed,
            progress=progress,
        )
        shown = result.to_dict() if as_json else result.page()
        if plot is not None:
            from rankgap.plots.style import save

            save(result.plot(), plot)
    _show(shown)


@app.command()
def lrt(
    file: File,
    k: Annotated[
        int | None, Option("--k", help="The number of factors. By default, 0, 1, ... in turn.")
    ] = None,
    n: N = None,
    calibration: Annotated[str, Option(help="saddlepoint, bartlett or chi2.")] = "saddlepoint",
    as_json: Json = False,
    seed: Seed = 0,
    transpose: Transpose = False,
    header: Header = None,
    decimal: Decimal = None,
    drop: Drop = None,
    sheet: Sheet = None,
) -> None:
    """Test whether k factors suffice, by the likelihood ratio."""
    with _progress() as progress:
        from rankgap import api

        table = _read(file, n is not None, transpose, header, decimal, drop, sheet)
        progress("fitting")
        result = api.lrt(table, k, n=n, calibration=calibration, seed=seed)
    _show(result.to_dict() if as_json else str(result))


@app.command()
def gaps(
    n: Annotated[int, Option("--n", help="Observations.")],
    p: Annotated[int, Option("--p", help="Variables.")],
    noise: Annotated[
        str, Option(help="white, H1 to H4, a law such as 'beta(2,5)', or values such as 0.5,1,2.")
    ] = "white",
    spike: Annotated[float | None, Option(help="The weakest factor's eigenvalue.")] = None,
    replicates: Annotated[int, Option(help="Also simulate this many data sets.")] = 0,
    factors: Annotated[int, Option(help="The number of factors to simulate.")] = 1,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Plan a study: the weakest factor that each criterion finds."""
    with _progress("working"):
        from rankgap import planner

        plan = planner.gaps(n, p, noise, spike, replicates=replicates, factors=factors, seed=seed)
    _show(plan.to_dict() if as_json else plan.page())


@app.command()
def methods(as_json: Json = False) -> None:
    """List what each method assumes, needs and is good for."""
    from rankgap.catalogue import Catalogue

    _show(Catalogue().rows() if as_json else Catalogue().page())


@app.command(context_settings={"allow_extra_args": True, "allow_interspersed_args": False})
def reproduce(
    context: typer.Context,
    directory: Annotated[Path, Argument(metavar="DIR", help="Where to write; made if missing.")],
) -> None:
    """Run the workflow in DIR. Further arguments go to Snakemake."""
    from rankgap.launch import run_workflow

    run_workflow(directory, context.args)


def _read(
    file: str,
    square: bool,
    transpose: bool,
    header: bool | None,
    decimal: str | None,
    drop: list[str] | None,
    sheet: str | None,
) -> Any:
    from rankgap.data.read import read_table

    return read_table(
        file,
        square=square,
        transpose=transpose,
        header=header,
        decimal=decimal,
        drop=drop or (),
        sheet=sheet,
    )


def _check_plot_path(path: Path) -> None:
    """Before the work starts, and so that a slip never replaces a data file."""
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(
            f"Cannot save a plot as {path.name!r}; end its name in .png, .pdf or .svg."
        )
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot save a plot as {str(path)!r}; name a file in an existing folder.")


@contextmanager
def _progress(first: str = "reading") -> Iterator[Callable[[str], object]]:
    """A spinner with the current step, when standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console

    with Console(stderr=True).status(first) as status:
        yield status.update


def _show(result: Any) -> None:
    if isinstance(result, dict | list):
        print(json.dumps(result, indent=2, allow_nan=False))
    elif isinstance(result, str):
        print(result)
    elif sys.stdout.isatty():
        from rich.console import Console

        Console().print(result)
    else:
        print(result.text())


def main() -> None:
    try:
        app()
    except (InputError, MemoryError, OSError) as error:
        print(
            f"Error: {str(error) or 'Out of memory; use fewer rows or columns.'}", file=sys.stderr
        )
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
