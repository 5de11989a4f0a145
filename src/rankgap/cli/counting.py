"""`rankgap estimate` and `rankgap lrt`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import rankgap
from rankgap.cli.options import Decimal, Drop, File, Header, Json, N, Seed, Sheet, Transpose, read
from rankgap.cli.terminal import show, spinner
from rankgap.errors import InputError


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
    with spinner() as progress:
        table = read(file, n is not None or p is not None, transpose, header, decimal, drop, sheet)
        result = rankgap.estimate(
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
            from rankgap.report.plots.style import save

            save(result.plot(), plot)
    show(shown)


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
    with spinner() as progress:
        table = read(file, n is not None, transpose, header, decimal, drop, sheet)
        progress("fitting")
        result = rankgap.lrt(table, k, n=n, calibration=calibration, seed=seed)
    show(result.to_dict() if as_json else str(result))


def _check_plot_path(path: Path) -> None:
    """Before the work starts, and so that a slip never replaces a data file."""
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(
            f"Cannot save a plot as {path.name!r}; end its name in .png, .pdf or .svg."
        )
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot save a plot as {str(path)!r}; name a file in an existing folder.")
