"""`rankgap fit` and `rankgap compare`."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from rankgap.cli import options
from rankgap.cli.counting import read_for_pipeline
from rankgap.cli.terminal import show, spinner
from rankgap.errors import InputError

if TYPE_CHECKING:
    from rankgap.api.analysis import Analysis

Rotation = Annotated[
    str | None, Option(help="oblimin (the default for factors), varimax, promax or none.")
]
Extraction = Annotated[str, Option(help="ml (maximum likelihood), pca (components), or auto.")]
Correlation = Annotated[
    str, Option(help="pearson, polychoric, or auto: the second for ordinal items.")
]
Report = Annotated[Path | None, Option(help="Also save the whole analysis as one .html page.")]
Scale = Annotated[
    bool | None, Option("--scale/--no-scale", help="Standardise the columns (the default).")
]


def fit(
    context: Context,
    file: options.File,
    k: Annotated[
        int | None, Option("--k", help="The number of factors. By default, the recommended one.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A folder for the loadings, scores and so on, as CSV files.")
    ] = None,
    rotation: Rotation = None,
    extraction: Extraction = "auto",
    correlation: Correlation = "auto",
    report: Report = None,
    n: options.N = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
    scale: Scale = None,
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
    """Fit the factors: loadings, scores and fit indices."""
    with spinner() as progress:
        from rankgap.report.export import check_folder

        if out is not None:
            check_folder(out)
        analysis = _analysis(context.params)
        progress("fitting")
        summary = None if report is None else analysis.summary(k)
        solution = summary.solution if summary else analysis.solution(k)
        if out is not None:
            solution.save(out)
        if summary and report:
            summary.save(report)
    show(solution.to_dict() if as_json else solution.page())


def compare(
    context: Context,
    file: options.File,
    ks: Annotated[
        str | None,
        Option("--ks", "--k", help="The numbers to compare, as in 1-6,8. By default, the likely."),
    ] = None,
    rotation: Rotation = None,
    extraction: Extraction = "auto",
    correlation: Correlation = "auto",
    report: Report = None,
    n: options.N = None,
    as_json: options.Json = False,
    seed: options.Seed = 0,
    scale: Scale = None,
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
    """Compare numbers of factors: probability, fit, and salient loadings."""
    candidates = None if ks is None else _numbers(ks)
    with spinner() as progress:
        from rankgap.report import comparison

        analysis = _analysis(context.params)
        progress("fitting")
        if report is None:
            table = analysis.comparison(candidates)
        else:
            summary = analysis.summary(None, candidates)
            summary.save(report)
            table = summary.comparison
    show(comparison.to_dict(table) if as_json else comparison.page(table))


def _analysis(given: dict[str, Any]) -> "Analysis":
    """Read and prepare the file, by the options that both commands have."""
    from rankgap.api.analysis import Analysis
    from rankgap.report.summary import check_report_path

    if given["report"] is not None:
        check_report_path(Path(given["report"]))
    table, keywords = read_for_pipeline(given)
    own = ("n", "rotation", "extraction", "correlation", "scale", "seed")
    return Analysis(table, **keywords, **{name: given[name] for name in own})


def _numbers(text: str) -> Iterator[int]:
    """The numbers in a list such as 1-6,8."""
    ranges = [re.fullmatch(r"\s*(\d{1,9})(?:[-:](\d{1,9}))?\s*", part) for part in text.split(",")]
    spans = [range(int(found[1]), int(found[2] or found[1]) + 1) for found in ranges if found]
    if len(spans) < len(ranges) or not all(spans):
        raise InputError(f"Cannot read --ks {text!r}; write numbers and ranges, as in 1-6,8.")
    return chain.from_iterable(spans)
