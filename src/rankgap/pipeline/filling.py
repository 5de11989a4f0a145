"""The loop between filling missing cells and counting."""

from rankgap.core.algebra import dot
from rankgap.core.arrays import Array
from rankgap.core.spectrum import RowsSpectrum
from rankgap.pipeline.answers import recommend
from rankgap.prepare.cells import Cells
from rankgap.prepare.missing import Filled, Filler
from rankgap.prepare.prepared import Prepared
from rankgap.prepare.restating import in_fewer_rows


def filled(cells: Cells, taken: Array | None, seed: int) -> Prepared:
    """The cells, filled from the fewest factors after which they show no more.

    With too few, the holes' pattern stays in the data and can pass for factors. A model with too
    many confirms its own. `taken` is a basis of any covariates that were regressed out.
    """
    filler = Filler(cells, seed)

    def attempt(k: int) -> tuple[RowsSpectrum, int]:
        spectrum = filler.filled(k)
        if taken is not None:  # the filled cells bring a little of the covariates back
            slopes = spectrum.rows.transposed_times(taken)
            rows = spectrum.rows.then(lambda x, i, j: x - dot(taken[i], slopes[j].T)).held()
            spectrum = in_fewer_rows(RowsSpectrum(rows, resolution=spectrum.resolution), taken)
        return spectrum, int(recommend(spectrum).detectable)

    k, too_few, (spectrum, found) = 0, -1, attempt(0)
    while found > k:
        too_few, k = k, found
        spectrum, found = attempt(k)
    while (fewer := max(min(found, k - 1), too_few + 1)) < k:
        other, found = attempt(fewer)
        if found > fewer:
            too_few, found = fewer, k
        else:
            k, spectrum = fewer, other
    share = cells.holes / (cells.rows.n * cells.rows.p)
    return cells.prepared(spectrum).noting(Filled(cells.holes, share, k))
