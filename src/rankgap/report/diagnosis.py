"""Why the methods disagree on a given data set, if the recommendation is right."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from rankgap.auto.edge_test import heights
from rankgap.core.notes import Note
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.methods.auto import Recommendation
from rankgap.methods.registry import find
from rankgap.pipeline import Answer, Prepared, Request, recommend
from rankgap.pipeline.scale import EQUALISED, Matrices
from rankgap.prepare.prepared import Lines
from rankgap.theory.gaps import CRITERIA, Component, Verdict

DOMINANT = 3.0  # the first eigenvalue over the second


class Cause(StrEnum):
    """What keeps a method from the recommended rank."""

    SHORT_SEARCH = "could not search that far"
    MINOR = "counts minor components too"
    NEVER_ZERO = "cannot return 0"
    LOW_NOISE_LEVEL = "underrates the noise"
    LONG_SEARCH = "its search bound is too high"
    DOMINANT = "assumes no dominant factor, but there is one"
    WIDEST_GAP = "stops at the widest gap"
    COLOURED = "assumes white noise, but it is not"
    WEAK_SIGNAL = "a weak factor falls short of its penalty"
    WIDE_NOISE = "the noise beats its penalty"


class LeftOut(Note):
    """The lines that `auto` did without."""

    lines: Lines

    def __str__(self) -> str:
        return f"auto left out {self.lines}, which others determine almost exactly."


class Dominance(Note):
    """The first eigenvalue over the second."""

    ratio: float

    def __str__(self) -> str:
        return f"One factor dominates: its eigenvalue is {self.ratio:,.1f} times the second."


class PastBound(Note):
    """The recommendation is above the user's search bound."""

    max_rank: int

    def __str__(self) -> str:
        return f"auto sets its own bound, and found more than max_rank = {self.max_rank}."


@dataclass(frozen=True)
class Advice:
    """The recommendation, and what follows from it for the other methods."""

    best: Recommendation
    verdicts: Mapping[str, Verdict]
    failed_assumptions: Mapping[str, Cause]
    notes: tuple[Note | str, ...]


def advise(prepared: Prepared, request: Request, answers: Mapping[str, Answer]) -> Advice:
    """Judge each answer on the matrix that its method read."""
    best = answers["auto"].selection if "auto" in answers else None
    if not isinstance(best, Recommendation):
        best = recommend(prepared, request)
    matrices, rank = Matrices(prepared, request), int(best.rank)
    read = dict.fromkeys(CRITERIA, matrices.ordinary)
    if matrices.ordinary == "polychoric":
        read = {}
    read |= {name: answer.matrix for name, answer in answers.items() if answer.matrix}
    read = {name: matrix for name, matrix in read.items() if matrix != EQUALISED}
    gaps = {matrix: gap_verdicts(matrices[matrix], rank) for matrix in set(read.values())}
    white = {matrix: _is_white(matrices[matrix], int(best.detectable)) for matrix in gaps}
    verdicts = {name: gaps[read[name]][name] for name in read if name in gaps[read[name]]}

    values = best.values if matrices.ordinary == EQUALISED else matrices[matrices.ordinary].values
    ratio = float(values[0] / values[1]) if rank > 1 else 0.0
    causes = {
        name: cause
        for name, answer in answers.items()
        if answer.matrix
        and (
            cause := _cause(answer, best, verdicts.get(name), white.get(answer.matrix, True), ratio)
        )
    }
    notes: list[Note | str] = list(best.notes)
    if best.left_out.any():
        notes.append(LeftOut(prepared.describe_lines(best.left_out)))
    if ratio > DOMINANT:
        notes.append(Dominance(ratio))
    if request.max_rank is not None and rank > request.max_rank:
        notes.append(PastBound(request.max_rank))
    return Advice(best, verdicts, causes, tuple(notes))


def gap_verdicts(spectrum: Spectrum, rank: int) -> dict[str, Verdict]:
    """Both gap conditions of each criterion, with the sample's own signal, edge and noise level.

    `spectrum` is the one that the criteria read. Empty if it does not show the noise.
    """
    values, n, p = spectrum.values, spectrum.n, spectrum.p
    if not _shows_noise(spectrum, rank):
        return {}
    mean = values[rank:].sum() / (p - rank)

    def component(value: float, first_below: int) -> Component:
        below = values[first_below:]
        with np.errstate(divide="ignore", invalid="ignore"):  # a tie makes GIC's price infinite
            kappa = (value / mean - 1) * np.sum(below / (value - below)) / n
        return Component(max(value / mean, 1.0), np.nan_to_num(kappa, nan=np.inf, posinf=np.inf))

    fitted = heights(spectrum).edge[rank : rank + 1]
    edge = component(fitted.max(initial=values[rank]), rank + 1)
    signal = component(values[rank - 1], rank) if rank else None
    return {name: Verdict.of(name, n, p, signal, edge) for name in CRITERIA}


def _shows_noise(spectrum: Spectrum, rank: int) -> bool:
    return Needs.EIGENVALUES in spectrum.offers and spectrum.nonzero >= rank + 2


def _is_white(spectrum: Spectrum, rank: int) -> bool:
    return not _shows_noise(spectrum, rank) or bool(heights(spectrum).white[rank : rank + 1].all())


def _cause(
    answer: Answer, best: Recommendation, verdict: Verdict | None, white: bool, dominance: float
) -> Cause | None:
    """Only a cause that points the way in which the answer is really off."""
    method, rank, found = find(answer.method), int(best.rank), answer.rank
    if found is None or found == rank:
        return None
    if found < rank:
        if answer.at_bound:
            return Cause.SHORT_SEARCH
        if verdict and verdict.signal_margin <= 0:
            return Cause.WEAK_SIGNAL
        if method.even_factors and dominance > DOMINANT:
            return Cause.DOMINANT
        return Cause.WIDEST_GAP if method.even_factors and method.question == "gap" else None
    if not rank and not method.returns_zero:
        return Cause.NEVER_ZERO
    if found <= best.detectable:
        return Cause.MINOR
    if verdict is None:
        return Cause.COLOURED if method.white_noise and not white else None
    if verdict.noise_margin <= 0:
        return Cause.WIDE_NOISE
    # The conditions are limits, for a known noise level and a bound far below min(n, p).
    if answer.at_bound:
        return Cause.LONG_SEARCH
    return Cause.LOW_NOISE_LEVEL if method.name.startswith("pc") else None
