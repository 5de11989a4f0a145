"""The recommended estimator: tame the noise, then count what stands above its edge."""

from dataclasses import dataclass, field

import numpy as np

from rankgap.auto.edge_test import SMALLEST_WINDOW, heights
from rankgap.auto.equalise import equalise
from rankgap.auto.second_looks import (
    before_shoulder,
    fewest_that_fit,
    in_shared_units,
    up_to_cliff,
)
from rankgap.auto.wild_cells import clip_wild_cells
from rankgap.core.arrays import Array, BoolArray
from rankgap.core.selection import Selection, last_true
from rankgap.core.spectrum import MatrixSpectrum, Needs, RowsSpectrum, Spectrum
from rankgap.core.words import counted
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.registry import method
from rankgap.prepare.dependence import near_dependents

SURE, POSSIBLE = 5.0, 0.5  # heights above the edge, for the range of plausible ranks


@dataclass(frozen=True, kw_only=True)
class Recommendation(Selection):
    """`auto`'s answer. Its `curve` holds each eigenvalue's height above the edge below it.

    Attributes
    ----------
    values, edge
        The eigenvalues that were counted, after any rescaling, and the edge of their noise.
    plausible
        The lowest and highest rank that these data make plausible.
    white
        Whether the noise passed for white.
    left_out
        The columns, or in wide data the rows, that others determine up to rounding.
    """

    values: Array
    edge: float
    plausible: tuple[int, int]
    probabilities: Array
    detectable: int
    white: bool
    reason: str
    left_out: BoolArray = field(default_factory=lambda: np.zeros(0, bool))


@method(
    "auto",
    needs=Needs.LEADING,
    prefers=Needs.ROWS,
    question="recommended",
    assumes="a regular noise edge; more noise eigenvalues than factors",
    good_for="any data",
    spare=0,
    default=True,
)
def auto(spectrum: Spectrum, max_rank: int, *, units: str = "judge") -> Recommendation:
    """Eigenvalues above the noise edge, after equalising the noise (this project's own method).

    It sets its own bound, so `max_rank` has no effect. `units` says whether to "keep" the columns'
    units, to "ignore" them, or to "judge" from the data. docs/auto.md states the procedure.
    """
    if units not in ("judge", "keep", "ignore"):
        raise InputError(f"units is {units!r}; choose from: judge, keep, ignore")
    if isinstance(spectrum, MatrixSpectrum) and units != "keep":
        spectrum = spectrum.correlation
    if spectrum.noiseless:
        k = spectrum.nonzero
        return Recommendation(
            rank=np.asarray(k),
            bound=len(spectrum.values),
            values=spectrum.values,
            edge=0.0,
            plausible=(k, k),
            probabilities=np.eye(k + 1)[k],
            detectable=k,
            white=False,
            reason=f"The data have no noise: all eigenvalues after the first {k} are zero.",
        )
    if len(spectrum.values) < (2 if Needs.EIGENVALUES in spectrum.offers else SMALLEST_WINDOW + 2):
        raise CannotAnswer("needs more eigenvalues to locate the noise edge")
    notes: list[str] = []
    left_out = np.zeros(0, bool)
    if isinstance(spectrum, MatrixSpectrum):
        if units != "keep" and (left_out := near_dependents(spectrum)).any():
            spectrum = spectrum.unscaled.subset(np.flatnonzero(~left_out)).correlation
        spectrum = _tamed(spectrum, units, notes)
    elif Needs.EIGENVALUES not in spectrum.offers:
        notes.append("auto assumes that the last of the given eigenvalues are noise.")
    test = heights(spectrum)
    rank = up_to_cliff(spectrum, test.rank)
    if isinstance(spectrum, MatrixSpectrum) and units != "keep":
        rank = fewest_that_fit(spectrum, rank)

    values, searched = spectrum.values, len(test.height)
    at = min(rank, searched - 1)
    # Past the last window, the next eigenvalue is the best guess at the edge.
    edge = test.edge[rank] if rank < searched else values[rank]
    sure = int(np.sum(np.log(values[:rank] / edge) / test.unit[at] > SURE))
    low = rank if rank > test.rank else min(test.clear, sure)
    possible = int(last_true(test.height[: rank + max(2, rank)] > POSSIBLE))
    high = max(rank, possible, min(2 * rank - low - 1, spectrum.nonzero - 1))
    if rank == searched < SMALLEST_WINDOW:
        notes.append(f"No more than {rank} can be told from noise with so few eigenvalues.")
    if not test.white[at] and (strong := before_shoulder(values, rank)) < rank:
        notes.append(
            f"Eigenvalues {strong + 1} to {rank} slope into the noise without a gap. They may be "
            "weak factors, or noise that is correlated among groups of columns."
        )
        low = min(low, strong)
        if strong > 1:  # one strong factor is taken to dominate weaker ones
            rank, edge = strong, values[strong]
    return Recommendation(
        rank=np.asarray(rank),
        curve=test.height,
        first_rank=1,
        threshold=test.threshold,
        bound=len(spectrum.values),
        notes=tuple(notes),
        values=spectrum.values,
        edge=float(edge),
        plausible=(low, high),
        probabilities=(np.arange(high + 1) >= low) / (high - low + 1),
        detectable=max(rank, test.rank),
        white=bool(test.white[at]),
        left_out=left_out,
        reason=_reason(rank, spectrum.values / edge, (low, high)),
    )


def _tamed(start: MatrixSpectrum, units: str, notes: list[str]) -> MatrixSpectrum:
    """The spectrum after clipping wild cells and equalising the noise. Adds to `notes`."""
    typical = float(np.median(start.values[: start.nonzero]))
    variances = start.unscaled.variances
    if isinstance(start, RowsSpectrum):
        rows, wild = clip_wild_cells(start.rows)
        if wild:
            start = RowsSpectrum(rows)
            if units != "keep":
                variances, start = variances * start.variances, start.correlation
            notes.append(f"auto pulled in {counted(wild, 'wild cell')}.")
    equal = equalise(start, typical, columns=units != "keep")
    if uneven := int(np.sum(np.abs(np.log(equal.rows)) > np.log(2))):
        notes.append(f"auto reweighted {counted(uneven, 'row')} with unusual noise.")
    if units == "judge" and (shared := in_shared_units(equal.spectrum, equal.columns * variances)):
        notes.append("auto kept the columns' own units, in which the noise is equal.")
        return shared
    return equal.spectrum


def _reason(rank: int, ratios: Array, plausible: tuple[int, int]) -> str:
    """`ratios` are the eigenvalues over the noise edge."""
    if rank and ratios[rank] == 1:  # no edge was fitted, and the next eigenvalue stands in for it
        gap = f"Eigenvalue {rank} is {ratios[rank - 1]:.3g} times the next"
        reason = f"{gap}, and those after that gap count as noise."
    elif rank:
        stand = "1 eigenvalue stands" if rank == 1 else f"{rank} eigenvalues stand"
        last = "It" if rank == 1 else "The weakest"
        reason = (
            f"{stand} above the noise edge. {last} is {ratios[rank - 1]:.3g} times the edge, "
            f"and the next is {ratios[rank]:.3g} times."
        )
    else:
        reason = f"The largest eigenvalue is {ratios[0]:.3g} times the noise edge, as noise can be."
    low, high = plausible
    if low == high:
        return reason
    doubt = "The call is borderline" if high - low == 1 else "The edge is not sharp"
    return f"{reason} {doubt}: any rank from {low} to {high} is plausible."
