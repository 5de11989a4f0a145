"""What `estimate` returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.notes import Note
from rankgap.core.selection import Selection
from rankgap.core.words import listing
from rankgap.pipeline import Answer
from rankgap.report.deferred import Deferred
from rankgap.report.diagnosis import Advice
from rankgap.report.display import Page, Report, Section
from rankgap.theory.gaps import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN_COLUMNS, SHOWN_EIGENVALUES = 30, 10


class OnScale(Note):
    """The ordinary matrix, and the methods that read the columns' own units instead."""

    matrix: str
    unscaled: tuple[str, ...]

    def __str__(self) -> str:
        if self.matrix == "eigenvalues":
            return "The eigenvalues were not rescaled."
        if self.matrix == "equalised":
            return (
                "The data are large, so only their leading eigenvalues were found, after rescaling "
                "towards equal noise."
            )
        if self.matrix == "covariance":
            return "The columns kept their own units."
        if not self.unscaled:
            return "The columns were standardised, so units do not matter."
        return (
            f"The columns were standardised, except for {listing(self.unscaled, 20)}, whose models "
            "want equal noise: it is more nearly equal in the columns' own units."
        )


@dataclass(frozen=True, repr=False, eq=False)
class Estimate(Report):
    """The recommended number of factors, each method's answer, and the evidence.

    When `methods` left out `auto`, the recommendation is worked out on first use.

    Attributes
    ----------
    rank : int
        The recommended number of factors.
    probabilities : ndarray
        The probability of each rank, indexed by rank.
    plausible : tuple of int
        The lowest and highest member of the smallest set of ranks that holds 90%.
    detectable : int
        The components that stand above the noise, minor ones included. Never below `rank`.
    reason : str
        Why that rank.
    ranks : dict
        Each method's answer; None where it cannot answer.
    answers : dict of Answer
        The same with the evidence, the matrix that was read, and any refusal.
    notes : list of str
        What was done to the data, and what to know about the answers.
    n, p : int
        The observations and variables that were counted on. Covariates lower n.
    columns : tuple
        The analysed columns: their names, or else their positions in the input, counted from 1.
    matrix : {"correlation", "covariance", "polychoric", "eigenvalues", "equalised"}
        What `eigenvalues` are of, and what the methods read unless their `Answer` says otherwise.
        Large data are "equalised" by `auto`, and only their leading eigenvalues are known.
    eigenvalues : ndarray
        In descending order.
    numerical_rank : int or None
        The number of non-zero eigenvalues; None if only the leading ones were given.
    seed : int
        The seed of whatever was random.
    preparation : tuple of Note
        What was done to the data, as records.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> data = rng.normal(size=(300, 3)) @ rng.normal(size=(3, 50)) + rng.normal(size=(300, 50))
    >>> result = rankgap.estimate(data)
    >>> result.rank, result.detectable, int(result.probabilities.argmax())
    (3, 3, 3)
    >>> result.ranks["minka"], result.answers["minka"].matrix
    (3, 'covariance')
    """

    answers: Mapping[str, Answer]
    n: int
    p: int
    columns: tuple[str | int, ...]
    matrix: str
    eigenvalues: Array
    numerical_rank: int | None
    seed: int
    preparation: tuple[Note, ...]
    _advice: Advice | Deferred[Advice]

    @property
    def advice(self) -> Advice:
        return self._advice.get() if isinstance(self._advice, Deferred) else self._advice

    @property
    def rank(self) -> int:
        return int(self.advice.best.rank)

    @property
    def probabilities(self) -> Array:
        return self.advice.best.probabilities

    @property
    def plausible(self) -> tuple[int, int]:
        return self.advice.best.plausible

    @property
    def detectable(self) -> int:
        return int(self.advice.best.detectable)

    @property
    def reason(self) -> str:
        return str(self.advice.best.reason)

    @property
    def scaled(self) -> bool:
        """Whether `eigenvalues` are those of standardised columns."""
        return self.matrix in ("correlation", "polychoric")

    @property
    def shares(self) -> Array | None:
        """Each eigenvalue's share of the variance; None if only the leading ones were given."""
        return None if self.numerical_rank is None else self.eigenvalues / self.eigenvalues.sum()

    @property
    def ranks(self) -> dict[str, int | None]:
        return {name: answer.rank for name, answer in self.answers.items()}

    @property
    def at_bound(self) -> list[str]:
        """The methods that returned their search bound, which means "at least"."""
        return [name for name, answer in self.answers.items() if answer.at_bound]

    @property
    def evidence(self) -> dict[str, Selection]:
        """Each answering method's criterion curve or threshold."""
        return {name: a.selection for name, a in self.answers.items() if a.selection is not None}

    @property
    def diagnosis(self) -> dict[str, Verdict]:
        """Each criterion's gap conditions in the limit of large n and p, if `rank` is right."""
        return dict(self.advice.verdicts)

    @property
    def notes(self) -> list[str]:
        return [*map(str, self.preparation), *self._remarks()]

    def rows(self) -> list[dict[str, Any]]:
        """One record for each method. `expected` and `caution` assume that `rank` is right."""
        records = []
        for name, answer in self.answers.items():
            verdict, cause = (
                self.advice.verdicts.get(name),
                self.advice.failed_assumptions.get(name),
            )
            borne_out = verdict is not None and verdict.outcome == self._outcome(answer)
            records.append(
                {
                    "method": name,
                    "question": answer.question,
                    "rank": answer.rank,
                    "at_bound": answer.at_bound,
                    "expected": self._outcome(answer) if borne_out else None,
                    "signal_margin": verdict and _finite(verdict.signal_margin),
                    "noise_margin": verdict and _finite(verdict.noise_margin),
                    "caution": answer.refusal or (cause and cause.value),
                    "matrix": answer.matrix,
                }
            )
        return records

    def to_dict(self) -> dict[str, Any]:
        """The result in types that JSON can hold."""
        names = "rank plausible detectable reason ranks at_bound n p numerical_rank scaled matrix"
        return {name: getattr(self, name) for name in (*names.split(), "seed", "notes")} | {
            "methods": self.rows(),
            "probabilities": self.probabilities.tolist(),
            "eigenvalues": self.eigenvalues.tolist(),
            "columns": list(self.columns),
        }

    def plot(self) -> "Figure":
        """A scree plot with major and minor components told apart, beside each method's answer."""
        from rankgap.report.plots.scree import scree_and_answers

        return scree_and_answers(self)

    def page(self) -> Page:
        (low, high), rank = self.plausible, self.rank
        reason = self.advice.best.reason
        grounds = [reason.grounds(), f"Plausible: {low} to {high}." * (low < high)]
        grounds = list(filter(None, grounds))
        sections = [
            Section("Analysed", self._analysed(), *self._leading()),
            Section("Done to the data", notes=[str(note) for note in self.preparation]),
        ]
        lines, last = [], None
        for name, answer in self.answers.items():
            if answer.skipped:
                continue
            found = "-" if answer.rank is None else "at least " * answer.at_bound + str(answer.rank)
            kind = "" if answer.question == last else answer.question
            lines.append((kind, name, found, answer.matrix or "", self._verdict(answer)))
            last = answer.question
        header = ("kind", "method", "rank", "reads", f"assuming that {rank} is right")
        return Page(reason.headline(), grounds, header, lines, self._remarks(), sections, "Methods")

    def _analysed(self) -> list[str]:
        size = f"n = {self.n:,} observations, p = {self.p:,} variables"
        if self.numerical_rank is not None:
            size += f", numerical rank {self.numerical_rank:,}"
        if not self.columns:
            return [size + "."]
        return [size + ".", f"Columns: {_in_short(self.columns)}."]

    def _leading(self) -> tuple[list[str], list[list[str]]]:
        """The first eigenvalues, or those on both sides of a cut that lies further on."""
        stop = min(max(self.rank + 3, 6), len(self.eigenvalues))
        shown = list(range(stop))
        if stop > SHOWN_EIGENVALUES:
            shown = shown[:3] + shown[3 - SHOWN_EIGENVALUES + 1 :]
        title = "eigenvalue" if self.matrix == "eigenvalues" else f"{self.matrix} eigenvalue"
        lines = [[title, *(f"{self.eigenvalues[j]:.3g}" for j in shown)]]
        if (shares := self.shares) is not None:
            for name, parts in (("share of variance", shares), ("cumulative", np.cumsum(shares))):
                lines.append([name, *(f"{parts[j]:.1%}" for j in shown)])
        return ["component", *(str(j + 1) for j in shown)], lines

    def _outcome(self, answer: Answer) -> str | None:
        if answer.rank is None:
            return None
        return ("undercount", "right", "overcount")[int(np.sign(answer.rank - self.rank)) + 1]

    def _verdict(self, answer: Answer) -> str:
        if answer.rank is None:
            return "no answer; see below"
        if not (off := answer.rank - self.rank):
            return "" if answer.method == "auto" else "agrees"
        cause = self.advice.failed_assumptions.get(answer.method)
        return f"{abs(off)} {'more' if off > 0 else 'fewer'}" + f": {cause}" * bool(cause)

    def _remarks(self) -> list[str]:
        refusals: dict[str, list[str]] = {}
        for name, answer in self.answers.items():
            if answer.refusal:
                refusals.setdefault(answer.refusal.rstrip("."), []).append(name)
        own = [
            f"{name}: {note}"
            for name, selection in self.evidence.items()
            for note in selection.notes
            if name != "auto"
        ]
        unanswered = [f"No answer from {', '.join(who)}: {why}." for why, who in refusals.items()]
        return [*map(str, self.advice.notes), *own, *unanswered]


def _in_short(columns: tuple[str | int, ...]) -> str:
    """Names, with the middle of a long list left out; positions, as ranges."""
    labels = [" ".join(str(label).split())[:40] for label in columns]
    if isinstance(columns[0], int):
        runs = np.split(np.array(columns), np.flatnonzero(np.diff(columns) != 1) + 1)
        labels = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    if len(labels) > SHOWN_COLUMNS:
        labels = [*labels[:12], f"... {len(labels) - 20:,} more ...", *labels[-8:]]
    return ", ".join(labels)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
