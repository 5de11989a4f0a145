"""From what a user has to a `Prepared`: the order of the steps, and those that need a count."""

from dataclasses import replace
from typing import Any

from rankgap.core.checks import whole_number
from rankgap.core.rows import Rows
from rankgap.core.spectrum import MatrixSpectrum, RowsSpectrum
from rankgap.core.words import counted
from rankgap.errors import InputError, option
from rankgap.io.limits import check_decomposition
from rankgap.io.objects import as_table
from rankgap.pipeline.answers import recommend
from rankgap.pipeline.request import Request
from rankgap.pipeline.scale import is_scaled
from rankgap.prepare.missing import Filler, missing_in_rows
from rankgap.prepare.prepared import MIN_COLUMNS, MIN_ROWS, Prepared
from rankgap.prepare.repair import complete_rows, ready_to_fill, without_dependents
from rankgap.prepare.screening import screened
from rankgap.prepare.summaries import looks_like_covariance, prepare_covariance, prepare_eigenvalues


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
            raise InputError("Eigenvalues need n and p, the numbers of observations and variables.")
        n, p = whole_number("n", n, MIN_ROWS), whole_number("p", p, MIN_COLUMNS)
        return prepare_eigenvalues(eigenvalues, n, p)
    table = as_table(
        cov if data is None else data, columns=request.columns, missing=request.missing
    )
    check_decomposition(*table.values.shape)
    if p is not None:
        raise InputError("p goes with eigenvalues only; leave it out.")
    if n is not None:
        prepared = prepare_covariance(table, whole_number("n", n, MIN_ROWS))
    elif cov is not None or looks_like_covariance(table):
        raise InputError(
            "This is a covariance or correlation matrix, so it needs n, the number of "
            f"observations behind it; give {option('n')}."
        )
    else:
        prepared = screened(table)
        if prepared.filled:
            prepared = _filled(ready_to_fill(prepared)) if fill else complete_rows(prepared)
    spectrum = prepared.spectrum
    assert isinstance(spectrum, MatrixSpectrum)
    if fill:
        spectrum = spectrum.correlation if is_scaled(spectrum, request) else spectrum
        if spectrum.nonzero < len(spectrum.values):
            return without_dependents(prepared)
    return prepared


def _filled(prepared: Prepared) -> Prepared:
    """Filled from the fewest factors after which the data show no more.

    Column means leave the holes' pattern in the data, and it can pass for factors. A factor model
    with too many factors confirms its own.
    """
    assert isinstance(prepared.spectrum, RowsSpectrum)
    holed = prepared.spectrum.rows
    if not (cells := int(missing_in_rows(holed).sum())):
        return replace(prepared, filled=0)
    filler = Filler(holed)

    def attempt(k: int) -> tuple[Rows, int]:
        filled = filler.filled(k)
        return filled.rows, recommend(filled).detectable

    k, too_few, (rows, found) = 0, -1, attempt(0)
    while found > k:
        too_few, k = k, found
        rows, found = attempt(k)
    while (fewer := max(min(found, k - 1), too_few + 1)) < k:
        other, found = attempt(fewer)
        if found > fewer:
            too_few, found = fewer, k
        else:
            k, rows = fewer, other
    source, share = f"a {k}-factor model" if k else "the column means", cells / (rows.n * rows.p)
    spectrum = RowsSpectrum(rows, resolution=prepared.spectrum.resolution)
    return replace(prepared, spectrum=spectrum, filled=cells).noting(
        f"Filled {counted(cells, 'missing cell')} ({share:.2%}) from {source}."
    )
