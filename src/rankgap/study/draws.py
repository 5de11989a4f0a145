"""A setting's replicates, as the methods see them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from rankgap.core.arrays import Array, IntArray
from rankgap.core.spectrum import BOTH_SPECTRA, MatrixSpectrum, Spectrum
from rankgap.errors import InputError
from rankgap.io.limits import check_cells, check_decomposition
from rankgap.methods.registry import Method, find
from rankgap.pipeline import Prepared, Request, prepare
from rankgap.prepare.units import own_units_are_evener
from rankgap.simulate.populations import draw_rows
from rankgap.simulate.setting import Setting
from rankgap.study.design import Run
from rankgap.study.runs import is_ours


def source_of(draws: str, setting: Setting, run: Run) -> str:
    """What the method reads.

    "spectra" are drawn without rows. "eigenvalues" and "matrices" are what is kept of drawn rows:
    one spectrum, or both and the variances; "scaled" is "matrices" prepared for standardising.
    "rows" are not kept, but drawn again from the seed.
    """
    if draws == "eigenvalues":
        return "spectra" if setting.has_shortcut else "eigenvalues"
    if run.treatment or find(run.method).reads not in BOTH_SPECTRA:
        return "rows"
    return "matrices" if run.scale is False else "scaled"


def observe(setting: Setting, seed: int, replicate: int, request: Request) -> Prepared:
    """One replicate's rows, prepared as a user's data are."""
    check_decomposition(setting.n, setting.p)
    check_cells(setting.n * setting.p)
    rows = draw_rows(setting, seed, replicate)
    if replicate == 0 and not is_ours(setting.generator.function):
        first, rows = rows.copy(), draw_rows(setting, seed, replicate)
        if not np.array_equal(first, rows, equal_nan=True):
            raise InputError(
                f"generator {setting.model} drew different rows from one seed, so the methods "
                "would not see the same data; take all its randomness from rng"
            )
    try:
        return prepare(rows, request)
    except InputError as error:
        raise InputError(f"replicate {replicate} of model {setting.model}: {error}") from None


@dataclass(frozen=True)
class Kept:
    """What is kept of some replicates, each array with their axis first.

    Preparing may drop rows or columns, so `shapes` holds each one's n, p, filled cells, and whether
    its noise is more nearly equal in its own units. The other arrays are padded. Without
    `variances`, only the eigenvalues are on offer.
    """

    values: Array
    shapes: IntArray
    variances: Array | None = None
    correlation: Array | None = None

    @classmethod
    def of_spectra(cls, values: Array, setting: Setting) -> "Kept":
        return cls(values, np.tile([setting.n, setting.p, 0, 0], (len(values), 1)))

    @classmethod
    def of_rows(cls, setting: Setting, seed: int, replicates: range, *, scale: bool) -> "Kept":
        parts, request = [], Request(scale=scale)
        for replicate in replicates:
            prepared = observe(setting, seed, replicate, request)
            s = prepared.counted or prepared.spectrum
            evener = scale and isinstance(s, MatrixSpectrum) and own_units_are_evener(s)
            shape = np.array([s.n, s.p, prepared.filled, evener])
            parts.append((s.values, shape, s.variances.copy(), s.correlation.values))
        return cls(*map(_padded, zip(*parts, strict=True)))

    @property
    def alike(self) -> bool:
        """Whether the replicates are of one sort, so that a batched method can take them all."""
        return bool(np.all(self.shapes[:, [0, 1, 3]] == self.shapes[0, [0, 1, 3]]))

    def spectrum(self, which: int | slice) -> Spectrum:
        """One replicate's spectrum, or with a slice that of several which are alike."""
        n, p, *_ = map(int, np.atleast_2d(self.shapes[which])[0])
        m = min(n - 1, p)
        if self.variances is None or self.correlation is None:
            return Spectrum(self.values[which, :m], n, p)
        variances, correlation = self.variances[which, :p], self.correlation[which, :m]
        return Spectrum(self.values[which, :m], n, p, variances=variances, correlation=correlation)

    def settled(self, request: Request, method: Method, index: int) -> Request:
        """The request with the scale that `estimate` would choose from this replicate's rows."""
        if request.scale is not None or self.variances is None:
            return request
        return replace(request, scale=not (method.wants_equal_noise and self.shapes[index, 3]))

    def prepared(self, index: int) -> Prepared:
        return Prepared(self.spectrum(index), np.arange(0), filled=int(self.shapes[index, 2]))


def _padded(arrays: Iterable[np.ndarray]) -> np.ndarray:
    arrays = list(arrays)
    whole = np.zeros((len(arrays), max(map(len, arrays))), arrays[0].dtype)
    for row, array in zip(whole, arrays, strict=True):
        row[: len(array)] = array
    return whole
