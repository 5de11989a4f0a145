"""From what a user has to a `Prepared`: the order of the steps, and those that need a count."""

from dataclasses import replace
from typing import Any

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.checks import whole_number
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum, Spectrum
from rankgap.errors import InputError, option
from rankgap.io.limits import check_decomposition
from rankgap.io.objects import as_table
from rankgap.io.table import Table
from rankgap.pipeline.answers import recommend
from rankgap.pipeline.filling import filled
from rankgap.pipeline.request import Request
from rankgap.pipeline.scale import is_scaled
from rankgap.prepare.cells import Cells
from rankgap.prepare.codes import without_codes
from rankgap.prepare.covariates import Covariates, find_covariates, regressed
from rankgap.prepare.missing import complete_rows, ready_to_fill
from rankgap.prepare.polychoric import latent_correlation
from rankgap.prepare.prepared import MIN_COLUMNS, MIN_ROWS, Prepared
from rankgap.prepare.repeats import without_repeats
from rankgap.prepare.restating import in_fewer_rows
from rankgap.prepare.screening import (
    LikeCounts,
    Unlike,
    like_counts,
    unlike_the_items,
    without_dead_columns,
)
from rankgap.prepare.subspace import may_lack_directions, within_span
from rankgap.prepare.summaries import looks_like_covariance, prepare_covariance, prepare_eigenvalues
from rankgap.prepare.trends import Differenced, transformed


def prepare(
    data: Any = None,
    request: Request | None = None,
    *,
    cov: Any = None,
    eigenvalues: Any = None,
    n: int | None = None,
    p: int | None = None,
    fill: bool = True,
) -> Prepared:
    """Make rows, a covariance matrix with n, or eigenvalues with n and p ready for the methods.

    Missing cells are filled from a factor model. Without `fill`, their rows are dropped, and
    columns that others determine are kept, as a test of fit needs.
    """
    request = request or Request()
    if sum(source is not None for source in (data, cov, eigenvalues)) != 1:
        raise InputError("Give exactly one of the data, cov or eigenvalues.")
    if eigenvalues is not None:
        if n is None or p is None:
            raise InputError(
                f"Eigenvalues need {option('n')} and {option('p')}, the numbers of observations "
                "and variables."
            )
        _check_needs_no_rows(request)
        if request.chosen_columns is not None:
            raise InputError(f"Eigenvalues have no columns; leave out {option('columns')}.")
        n, p = whole_number("n", n, MIN_ROWS), whole_number("p", p, MIN_COLUMNS)
        return _in_span(prepare_eigenvalues(eigenvalues, n, p), request)
    if p is not None:
        raise InputError("p goes with eigenvalues only; leave it out.")
    source = cov if data is None else data
    table = as_table(source, columns=request.chosen_columns, missing=request.declared_codes)
    check_decomposition(*table.values.shape)
    if n is not None:
        _check_needs_no_rows(request)
        if request.chosen_columns is not None:
            table = _square_part(as_table(source), table)
        prepared = prepare_covariance(table, whole_number("n", n, MIN_ROWS))
        return _in_span(prepared, request) if fill else prepared
    if cov is not None or looks_like_covariance(table):
        raise InputError(
            "This is a covariance or correlation matrix, so it needs n, the number of "
            f"observations behind it; give {option('n')}."
        )
    prepared = _from_rows(table, request, fill)
    return _latent(prepared) if request.correlation == "polychoric" else prepared


def _check_needs_no_rows(request: Request) -> None:
    asked = {
        "covariates": request.covariates is not None,
        "transform": request.transform not in ("auto", "none"),
        "correlation": request.correlation != "pearson",
    }
    for name in filter(asked.get, asked):
        raise InputError(f"{option(name)} needs the observations; give those, or leave it out.")


def _square_part(whole: Table, part: Table) -> Table:
    """The rows of a matrix that go with its chosen columns."""
    p = whole.values.shape[1]
    if whole.values.shape[0] != p or part.values.shape[1] == p:
        return part
    if not (whole.names and part.names):
        raise InputError(f"{option('columns')} needs a matrix with names; or cut it beforehand.")
    return replace(part, values=part.values[[whole.names.index(name) for name in part.names]])


def _from_rows(table: Table, request: Request, fill: bool) -> Prepared:
    cells, covariates = Cells.of(table), None
    if request.covariates is not None:
        covariates, among = find_covariates(request.covariates, table)
        cells = cells.keeping_columns(np.flatnonzero(~among))
    if not request.keeps_numbers:
        cells = without_codes(cells, refuse=not request.declared_codes)
    cells = without_repeats(without_dead_columns(cells))
    unlike = unlike_the_items(cells)
    if request.columns is not None or not unlike.any():
        cells = cells.noting(LikeCounts()) if like_counts(cells) else cells
        return _from_cells(cells, covariates, request, fill)

    ways = (cells, cells.keeping_columns(np.flatnonzero(~unlike)))
    both = [_from_cells(way, covariates, request, fill) for way in ways]
    if np.array_equal(both[0].columns, both[1].columns):  # they were totals of the items
        return both[0]
    found = [recommend(way, request) for way in both]
    with_them, without = ((int(best.rank), best.detectable) for best in found)
    changed = with_them != without
    return both[changed].noting(Unlike(cells.describe(unlike), with_them if changed else None))


def _from_cells(
    cells: Cells, covariates: Covariates | None, request: Request, fill: bool
) -> Prepared:
    if (changed := transformed(cells, request.transform)) is not cells:
        cells = without_dead_columns(changed)
    if cells.holes:
        cells = ready_to_fill(cells) if fill else complete_rows(cells)
    taken: Array | None = None
    if covariates is not None:
        changes = any(isinstance(note, Differenced) for note in cells.notes)
        cells, taken = regressed(cells, covariates, changes=changes)
    if cells.holes:
        prepared = filled(cells, taken, request.seed)
    else:
        spectrum = cells.centred()
        prepared = cells.prepared(spectrum if taken is None else in_fewer_rows(spectrum, taken))
    if isinstance(prepared.spectrum, RowsSpectrum) and prepared.spectrum.by_columns:
        _ = prepared.spectrum.gram  # the correlations then follow from it, without another pass
    return _in_span(prepared, request) if fill else prepared


def _in_span(prepared: Prepared, request: Request) -> Prepared:
    """It looks at eigenvalues that the methods will read, so data of full rank cost nothing."""
    spectrum: Spectrum = prepared.spectrum
    if isinstance(spectrum, MatrixSpectrum) and is_scaled(spectrum, request):
        spectrum = spectrum.correlation
    return within_span(prepared) if may_lack_directions(spectrum) else prepared


def _latent(prepared: Prepared) -> Prepared:
    rows, spectrum = prepared.observed, prepared.spectrum
    assert rows is not None
    if rows.n != spectrum.n or not rows.tall:
        raise InputError(
            "Polychoric correlations need the items as they were answered, in more rows than "
            f"columns and without covariates; give {option('correlation', 'pearson')}."
        )
    latent = latent_correlation(rows.dense())
    return replace(prepared, spectrum=latent.spectrum, pearson=spectrum).noting(*latent.notes)
