"""The loop between filling missing cells and counting."""

from rankgap.core.arrays import Array
from rankgap.core.spectrum import RowsSpectrum
from rankgap.pipeline.answers import recommend
from rankgap.prepare.cells import Cells
from rankgap.prepare.large.spectrum import LargeSpectrum
from rankgap.prepare.missing import Filled, Filler
from rankgap.prepare.prepared import Prepared
from rankgap.prepare.restating import without_covariates


def filled(cells: Cells, taken: Array | None, seed: int, *, large: bool) -> Prepared:
    """The cells, filled from the fewest factors after which they show no more.

    With too few, the holes' pattern stays in the data and can pass for factors. A model with too
    many confirms its own. `taken` is a basis of any covariates that were regressed out.
    """
    filler = Filler(cells, seed, large=large)

    def attempt(k: int) -> tuple[RowsSpectrum, int]:
        spectrum = filler.filled(k)
        if isinstance(spectrum, LargeSpectrum):
            spectrum = LargeSpectrum(spectrum.rows, resolution=spectrum.resolution, taken=taken)
        elif taken is not None:  # the filled cells bring a little of the covariates back
            spectrum = without_covariates(spectrum, taken)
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
