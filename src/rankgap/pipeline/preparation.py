"""From what a user has to a `Prepared`: the order of the steps, and those that need a count."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from rankgap.auto.notes import TookLogarithms
from rankgap.core.arrays import Array
from rankgap.core.checks import whole_number
from rankgap.core.rows import Rows
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum, Spectrum
from rankgap.errors import InputError, option
from rankgap.io.limits import check_decomposition, check_leading, decomposition_obstacle
from rankgap.io.objects import as_table
from rankgap.io.table import Table
from rankgap.pipeline.answers import recommend
from rankgap.pipeline.filling import filled
from rankgap.pipeline.logarithms import attach_logged, logarithms, on_logarithms
from rankgap.pipeline.request import Request
from rankgap.pipeline.scale import is_scaled
from rankgap.prepare.categories import as_contrasts, find_categories
from rankgap.prepare.cells import Cells
from rankgap.prepare.codes import without_codes
from rankgap.prepare.covariates import Covariates, covariate_basis, find_covariates, regressed
from rankgap.prepare.large.spectrum import LargeSpectrum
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
from rankgap.prepare.size import is_large
from rankgap.prepare.subspace import may_lack_directions, within_span
from rankgap.prepare.summaries import looks_like_covariance, prepare_covariance, prepare_eigenvalues
from rankgap.prepare.trends import Differenced, transformed
from rankgap.prepare.wide import is_very_wide, standardise

Purpose = Literal["count", "whole", "test", "test_factors"]
_TESTS = ("test", "test_factors")
MOST_FITTED = 4000  # columns


def prepare(
    data: Any = None,
    request: Request | None = None,
    *,
    cov: Any = None,
    eigenvalues: Any = None,
    n: int | None = None,
    p: int | None = None,
    purpose: Purpose = "count",
) -> Prepared:
    """Make rows, a covariance matrix with n, or eigenvalues with n and p ready for the methods.

    To "count", missing cells are filled from a factor model, and large data get all their
    eigenvalues only if the request names a method that needs them. "whole" always asks for those.
    For a "test" of fit, incomplete rows are dropped and columns that others determine are kept;
    likewise to "test_factors", which have to be fitted first.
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
    check_leading(*table.values.shape, sparse=Rows(table.values).compressed)
    if n is not None:
        check_decomposition(*table.values.shape)
        _check_needs_no_rows(request)
        if request.chosen_columns is not None:
            table = _square_part(as_table(source), table)
        prepared = prepare_covariance(table, whole_number("n", n, MIN_ROWS))
        return prepared if purpose in _TESTS else _in_span(prepared, request)
    if cov is not None or looks_like_covariance(table):
        raise InputError(
            "This is a covariance or correlation matrix, so it needs n, the number of "
            f"observations behind it; give {option('n')}."
        )
    prepared = _from_rows(table, request, purpose)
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


def _from_rows(table: Table, request: Request, purpose: Purpose) -> Prepared:
    cells, covariates = Cells.of(table), None
    if request.covariates is not None:
        covariates, among = find_covariates(request.covariates, table, request.missing)
        cells = cells.keeping_columns(np.flatnonzero(~among))
    if not request.keeps_numbers:
        cells = without_codes(cells, refuse=not request.declared_codes)
    cells = without_repeats(without_dead_columns(cells))
    unlike = unlike_the_items(cells)
    if request.columns is not None or not unlike.any():
        alone = not request.names_others and is_large(cells.rows)  # no method is there to warn of
        cells = cells.noting(LikeCounts()) if not alone and like_counts(cells) else cells
        return _from_cells(cells, covariates, request, purpose)

    ways = (cells, cells.keeping_columns(np.flatnonzero(~unlike)))
    both = [_from_cells(way, covariates, request, purpose) for way in ways]
    if np.array_equal(both[0].columns, both[1].columns):  # they were totals of the items
        return both[0]
    with_them, without = (_counts(way, request) for way in both)
    changed = with_them != without
    return both[changed].noting(Unlike(cells.describe(unlike), with_them if changed else None))


def _counts(prepared: Prepared, request: Request) -> tuple[int, int]:
    best = recommend(prepared, request)
    return int(best.rank), best.detectable


def _from_cells(
    cells: Cells, covariates: Covariates | None, request: Request, purpose: Purpose
) -> Prepared:
    ways = [
        way if way is cells else without_dead_columns(way)
        for way in transformed(cells, request.transform)
    ]
    found = [_with_logarithms(way, covariates, request, purpose) for way in ways]
    if len(found) == 1:
        return found[0]
    if ways[0] is cells:  # stationary panels have a few slow series too, so the gain must be plain
        levels, changes = (recommend(way, request) for way in found)
        return found[int(levels.rank) > changes.plausible[1]]
    # A factor that is differenced in only some of its columns shows twice.
    return min(found, key=lambda way: _counts(way, request))


def _with_logarithms(
    cells: Cells, covariates: Covariates | None, request: Request, purpose: Purpose
) -> Prepared:
    prepared = _on_its_scale(cells, covariates, request, purpose)
    hidden = cells.holes or (covariates is not None and not prepared.large)
    follows = request.follows_count and not prepared.large
    if not (hidden or follows) or purpose in _TESTS or not (logs := logarithms(cells)):
        return prepared
    logged = _on_its_scale(logs[0], covariates, request, purpose)
    attach_logged(prepared, logged, logs[1])
    took = follows and TookLogarithms() in recommend(prepared, request).notes
    return on_logarithms(logged) if took else prepared


def _on_its_scale(
    cells: Cells, covariates: Covariates | None, request: Request, purpose: Purpose
) -> Prepared:
    testing = purpose in _TESTS
    large = not testing and request.correlation == "pearson" and is_large(cells.rows)
    if not large:
        _check_whole(cells, purpose)
    cells, categories = (cells, []) if testing or large else find_categories(cells)
    if cells.holes:
        cells = complete_rows(cells) if testing else ready_to_fill(cells)
    taken: Array | None = None
    if covariates is not None:
        changes = any(isinstance(note, Differenced) for note in cells.notes)
        cells, taken = covariate_basis(cells, covariates, changes=changes)
        cells = cells if large and not cells.holes else regressed(cells, taken)
    if cells.holes:
        prepared = filled(cells, taken, request.seed, large=large)
    elif large:
        prepared = cells.prepared(leading := cells.large(taken))
        if taken is not None:
            prepared = replace(prepared, observed=leading.residual_rows())
    else:
        # A result that leaves `auto` for later must not depend on the caller's array.
        direct = request.methods is None and is_very_wide(cells.rows) and cells.rows.step is None
        spectrum = cells.centred(held=not direct)
        prepared = cells.prepared(spectrum if taken is None else in_fewer_rows(spectrum, taken))
    if isinstance(found := prepared.spectrum, LargeSpectrum):
        wanted = purpose == "whole" or request.names_others
        if not wanted or decomposition_obstacle(*found.rows.shape):
            return replace(prepared, large=found)
        prepared = replace(prepared, large=found, spectrum=found.whole())
    if isinstance(whole := prepared.spectrum, RowsSpectrum):
        if whole.by_columns:
            _ = whole.gram  # the correlations then follow from it, without another pass
        elif not testing and is_very_wide(whole.rows) and is_scaled(whole, request):
            standardise(whole, rough=request.methods is None)
    return prepared if testing else as_contrasts(_in_span(prepared, request), categories)


def _check_whole(cells: Cells, purpose: Purpose) -> None:
    n, p = cells.rows.shape
    if purpose == "test_factors" and n > p > MOST_FITTED:
        raise InputError(
            f"Fitting factors to {p:,} variables would take hours, and the test's limit is "
            f"{MOST_FITTED:,}; choose fewer with {option('columns')}, or count with auto."
        )
    check_decomposition(n, p)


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
