"""A setting's replicates, as the methods see them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rankgap.core.arrays import Array, IntArray
from rankgap.core.spectrum import BOTH_SPECTRA, Spectrum
from rankgap.errors import InputError
from rankgap.io.limits import check_cells, check_decomposition
from rankgap.methods.registry import find
from rankgap.pipeline import Prepared, Request, prepare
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
    return "scaled" if run.scale else "matrices"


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

    Preparing may drop rows or columns, so `shapes` holds each one's n, p and filled cells, and the
    other arrays are padded. Without `variances`, only the eigenvalues are on offer.
    """

    values: Array
    shapes: IntArray
    variances: Array | None = None
    correlation: Array | None = None

    @classmethod
    def of_spectra(cls, values: Array, setting: Setting) -> "Kept":
        return cls(values, np.tile([setting.n, setting.p, 0], (len(values), 1)))

    @classmethod
    def of_rows(cls, setting: Setting, seed: int, replicates: range, *, scale: bool) -> "Kept":
        parts, request = [], Request(scale=scale)
        for replicate in replicates:
            prepared = observe(setting, seed, replicate, request)
            s = prepared.spectrum
            shape = np.array([s.n, s.p, prepared.filled])
            parts.append((s.values, shape, s.variances.copy(), s.correlation.values))
        return cls(*map(_padded, zip(*parts, strict=True)))

    @property
    def alike(self) -> bool:
        """Whether the replicates have one size, so that a batched method can take them at once."""
        return bool(np.all(self.shapes[:, :2] == self.shapes[0, :2]))

    def spectrum(self, which: int | slice) -> Spectrum:
        """One replicate's spectrum, or with a slice that of several which are alike."""
        n, p, _ = map(int, np.atleast_2d(self.shapes[which])[0])
        m = min(n - 1, p)
        if self.variances is None or self.correlation is None:
            return Spectrum(self.values[which, :m], n, p)
        variances, correlation = self.variances[which, :p], self.correlation[which, :m]
        return Spectrum(self.values[which, :m], n, p, variances=variances, correlation=correlation)

    def prepared(self, index: int) -> Prepared:
        return Prepared(self.spectrum(index), np.arange(0), filled=int(self.shapes[index, 2]))


def _padded(arrays: Iterable[np.ndarray]) -> np.ndarray:
    arrays = list(arrays)
    whole = np.zeros((len(arrays), max(map(len, arrays))), arrays[0].dtype)
    for row, array in zip(whole, arrays, strict=True):
        row[: len(array)] = array
    return whole
