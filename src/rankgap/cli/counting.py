"""`rankgap estimate` and `rankgap lrt`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

import rankgap
from rankgap.cli import options
from rankgap.cli.terminal import show, spinner
from rankgap.errors import InputError


def estimate(
    context: Context,
    file: options.File,
    method: Annotated[
        list[str] | None, Option(help="A method to run, or 'all'. Repeat it for more.")
    ] = None,
    max_rank: Annotated[int | None, Option(help="The search bound. auto sets its own.")] = None,
    scale: Annotated[
        bool | None,
        Option(
            "--scale/--no-scale", help="Standardise the columns. By default, as suits a method."
        ),
    ] = None,
    correlation: options.Correlation = None,
    n: options.N = None,
    p: Annotated[
        int | None, Option("--p", help="With --n: the file lists eigenvalues of P variables.")
    ] = None,
    as_json: options.Json = False,
    plot: Annotated[Path | None, Option(help="Save a plot (.png, .pdf or .svg).")] = None,
    report: Annotated[
        Path | None, Option(help="Also save the whole analysis as one .html page.")
    ] = None,
    seed: options.Seed = 0,
    columns: options.Columns = None,
    drop: options.Drop = None,
    missing: options.Missing = None,
    transform: options.Transform = "auto",
    covariates: options.Covariates = None,
    transpose: options.Transpose = False,
    header: options.Header = None,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
    layer: options.Layer = None,
) -> None:
    """Count the factors in a data file, and say why."""
    if plot is not None:
        _check_plot_path(plot)
    with spinner() as progress:
        table, preparing = read_for_pipeline(context.params)
        keywords: dict[str, Any] = preparing | {
            "data" if p is None else "eigenvalues": table,
            "n": n,
            "p": p,
            "methods": [name for names in method for name in names.split(",")] if method else None,
            "max_rank": max_rank,
            "scale": scale,
            "seed": seed,
        }
        if correlation is not None:  # unset, a report's loadings choose theirs as `fit` does
            keywords["correlation"] = correlation
        if report is not None:
            from rankgap.api.solving import write_report

            progress("writing the report")
            write_report(report, **{k: x for k, x in keywords.items() if x is not None})
        result = rankgap.estimate(**keywords, progress=progress)
        shown = result.to_dict() if as_json else result.page()
        if plot is not None:
            from rankgap.report.plots.style import save

            save(result.plot(), plot)
    show(shown)


def lrt(
    context: Context,
    file: options.File,
    k: Annotated[
        int | None, Option("--k", help="The number of factors. By default, 0, 1, ... in turn.")
    ] = None,
    max_rank: Annotated[int | None, Option(help="Without --k: the last k to test.")] = None,
    n: options.N = None,
    calibration: Annotated[str, Option(help="saddlepoint, bartlett or chi2.")] = "saddlepoint",
    as_json: options.Json = False,
    seed: options.Seed = 0,
    columns: options.Columns = None,
    drop: options.Drop = None,
    missing: options.Missing = None,
    transform: options.Transform = "auto",
    covariates: options.Covariates = None,
    transpose: options.Transpose = False,
    header: options.Header = None,
    sep: options.Sep = None,
    decimal: options.Decimal = None,
    sheet: options.Sheet = None,
    layer: options.Layer = None,
) -> None:
    """Test whether k factors suffice, by the likelihood ratio."""
    with spinner() as progress:
        table, keywords = read_for_pipeline(context.params)
        keywords |= {} if max_rank is None else {"max_rank": max_rank}
        progress("fitting")
        result = rankgap.lrt(table, k, n=n, calibration=calibration, seed=seed, **keywords)
    show(result.to_dict() if as_json else str(result))


def read_for_pipeline(given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A command's table, and the keywords that tell the pipeline how to prepare it."""
    reading = ("file", "transpose", "header", "decimal", "drop", "sheet", "missing", "sep", "layer")
    chosen = list(given["columns"] or ())
    table = options.read(
        square=given["n"] is not None or given.get("p") is not None,
        columns=None if chosen == ["*"] else chosen,
        **{name: given[name] for name in reading},
    )
    return table, {
        "columns": "*" if chosen else None,  # the reader has chosen, and none is to be set aside
        "missing": given["missing"] or (),
        "transform": given["transform"],
        "covariates": given["covariates"] or None,
    }


def _check_plot_path(path: Path) -> None:
    """Before the work starts, and so that a slip never replaces a data file."""
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(
            f"Cannot save a plot as {path.name!r}; end its name in .png, .pdf or .svg."
        )
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot save a plot as {str(path)!r}; name a file in an existing folder.")
