"""From a spectrum to the probability of each rank, and the answer that follows."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from rankgap.auto import network
from rankgap.auto.counts import Logarithm
from rankgap.auto.detectable import above_noise, plainly_correlated, weight_of_no_factor
from rankgap.auto.edge_test import heights
from rankgap.auto.features import DESCRIBED, Evidence, features
from rankgap.auto.large import Leading, tame_large
from rankgap.auto.notes import OnlyLeading
from rankgap.auto.reason import NoNoise, Reason, Weighed
from rankgap.auto.tame import Tamed, Units, tame
from rankgap.core.arrays import Array, BoolArray
from rankgap.core.selection import Selection
from rankgap.core.spectrum import MatrixSpectrum, Needs, Spectrum
from rankgap.prepare.large.spectrum import LargeSpectrum

PLAUSIBLE = 0.9
MIDDLE = (0.4, 0.6)


@dataclass(frozen=True)
class Axes:
    """The detectable components: `vectors` act on the columns after `logarithm` and `scale`."""

    vectors: Array
    scale: Array
    logarithm: Logarithm | None


@dataclass(frozen=True, kw_only=True)
class Recommendation(Selection):
    """`auto`'s answer. Its `rank` counts the major factors, and its `curve` is `probabilities`.

    Attributes
    ----------
    probabilities
        Of the ranks 0, 1, ...; any that lie beyond have none.
    plausible
        The lowest and highest member of the smallest set of ranks that holds 90%.
    detectable
        The components that stand above the noise, minor ones included.
    values, edge
        The eigenvalues that were counted, after any rescaling, and the edge of their noise.
    white
        Whether that noise passed for white.
    left_out
        The columns, or in wide data the rows, that others determine up to rounding.
    axes
        The components that were counted, if the input was a matrix with noise in it.
    """

    probabilities: Array
    plausible: tuple[int, int]
    detectable: int
    reason: Reason
    values: Array
    edge: float
    white: bool
    left_out: BoolArray = field(default_factory=lambda: np.zeros(0, bool))
    axes: Axes | None = None


def recommend(spectrum: Spectrum, units: Units, weights: str | Path) -> Recommendation:
    if isinstance(spectrum, LargeSpectrum):
        return _of_large(tame_large(spectrum, units), units, weights)
    if isinstance(spectrum, MatrixSpectrum) and units != "keep":
        spectrum = spectrum.correlation
    if spectrum.noiseless:
        return _numerical_rank(spectrum)
    tamed = tame(spectrum, units) if isinstance(spectrum, MatrixSpectrum) else None
    if tamed is None or units == "keep":
        # In kept units a column of large variance is a component, whatever its shape.
        evidence = Evidence(tamed.counted.spectrum if tamed else spectrum)
    else:
        evidence = Evidence.of(tamed)
    best = _weighed(evidence, _chances(evidence, weights), spectrum.values)
    if tamed is None:
        return (
            best if Needs.EIGENVALUES in spectrum.offers else replace(best, notes=(OnlyLeading(),))
        )
    axes = _axes(tamed, evidence, max(best.detectable, 1))
    return replace(best, notes=tamed.notes, left_out=tamed.left_out, axes=axes)


def _of_large(tamed: Leading, units: Units, weights: str | Path) -> Recommendation:
    counted = tamed.spectrum
    if counted.noiseless:
        return _numerical_rank(counted)
    vectors, scores = tamed.solver.components(min(DESCRIBED, len(counted.values)))
    evidence = Evidence(counted) if units == "keep" else Evidence(counted, None, vectors, scores)
    # The network allows that all the eigenvalues it sees are factors. Here they end in noise.
    chances = _chances(evidence, weights)
    chances[max(heights(counted).rank, tamed.last_cliff()) + 1 :] = 0
    best = _weighed(evidence, chances / chances.sum(), counted.values)
    if (count := max(best.detectable, 1)) > vectors.shape[1]:
        vectors = tamed.solver.components(count)[0]
    axes = Axes(vectors[:, :count].copy(), tamed.scale, tamed.logarithm)
    return replace(best, notes=tamed.notes, axes=axes, bound=min(counted.n - 1, counted.p))


def _chances(evidence: Evidence, weights: str | Path) -> Array:
    chances = network.probabilities(network.load(weights), features(evidence))
    chances[0] *= weight_of_no_factor(evidence.counted, evidence.plain)
    return chances / chances.sum()


def _weighed(evidence: Evidence, chances: Array, ordinary: Array) -> Recommendation:
    """The answer, with a reason that quotes the `ordinary` eigenvalues, which the user sees."""
    rank, plausible = summarise(chances)
    counted, test = evidence.counted, heights(evidence.counted)
    detectable, floor = above_noise(counted, evidence.plain, rank)
    other = int(np.argmax(chances * (np.arange(len(chances)) != rank)))
    coloured = Needs.EIGENVALUES in counted.offers and not test.white[0]
    reason = Weighed(
        rank=rank,
        chance=float(chances[rank]),
        runner_up=(other, float(chances[other])),
        plausible=plausible,
        detectable=detectable,
        last=float(ordinary[rank - 1]) if rank else None,
        following=float(ordinary[rank]),
        correlated=plainly_correlated(evidence.plain) if evidence.plain else coloured,
        floor=floor,
    )
    # Past the last window, the next eigenvalue is the best guess at the edge.
    fitted = detectable < len(test.edge) and np.isfinite(test.edge[detectable])
    return Recommendation(
        rank=np.asarray(rank),
        curve=chances,
        bound=len(ordinary),
        probabilities=chances,
        plausible=plausible,
        detectable=detectable,
        reason=reason,
        values=counted.values,
        edge=float(test.edge[detectable] if fitted else counted.values[detectable]),
        white=bool(test.white[min(detectable, len(test.white) - 1)]),
    )


def summarise(chances: Array) -> tuple[int, tuple[int, int]]:
    """The rank to give, and the ends of the smallest set that holds 90%.

    The rank is the likeliest of those near the median. That is the likeliest of all whenever it
    has 40%. Short of that, the likeliest jumps between distant peaks as the data change a little.
    """
    first, last = np.searchsorted(np.cumsum(chances), MIDDLE)
    order = np.argsort(-chances, kind="stable")
    held = order[: np.searchsorted(np.cumsum(chances[order]), PLAUSIBLE) + 1]
    return int(first + chances[first : last + 1].argmax()), (int(held.min()), int(held.max()))


def _axes(tamed: Tamed, evidence: Evidence, count: int) -> Axes:
    vectors = evidence.vectors
    if vectors is None or vectors.shape[1] < count:
        vectors = tamed.counted.components(count)[0]
    return Axes(vectors[:, :count].copy(), tamed.scale, tamed.logarithm)


def _numerical_rank(spectrum: Spectrum) -> Recommendation:
    rank = spectrum.nonzero
    certain = (np.arange(rank + 1) == rank).astype(float)
    return Recommendation(
        rank=np.asarray(rank),
        curve=certain,
        bound=len(spectrum.values),
        probabilities=certain,
        plausible=(rank, rank),
        detectable=rank,
        reason=NoNoise(rank),
        values=spectrum.values,
        edge=0.0,
        white=False,
    )
