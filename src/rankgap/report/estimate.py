"""What `estimate` returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rankgap.core.arrays import Array
from rankgap.core.selection import Selection
from rankgap.methods.auto import Recommendation
from rankgap.pipeline import Answer
from rankgap.report.display import Page, Report
from rankgap.theory.gaps import Verdict

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Advice:
    """The recommendation, and what follows from it for the other methods."""

    best: Recommendation
    verdicts: dict[str, Verdict]
    failed_assumptions: dict[str, str]
    notes: tuple[str, ...]


@dataclass(frozen=True, repr=False, eq=False)
class Estimate(Report):
    """The recommended number of factors, each method's answer, and the evidence.

    Attributes
    ----------
    n, p
        The observations and variables that were used.
    scaled
        Whether the methods read standardised columns.
    eigenvalues
        The spectrum that they read.
    numerical_rank
        The number of non-zero eigenvalues; None if only the leading ones were given.
    preparation
        What was done to the data.
    """

    answers: dict[str, Answer]
    n: int
    p: int
    scaled: bool
    seed: int
    eigenvalues: Array
    numerical_rank: int | None
    preparation: tuple[str, ...]
    _advise: Callable[[], Advice] | None

    @cached_property
    def advice(self) -> Advice:
        """Worked out on first use, so that asking for other methods alone costs only those."""
        assert self._advise is not None
        advice = self._advise()
        object.__setattr__(self, "_advise", None)  # lets go of the data
        return advice

    def __getstate__(self) -> dict[str, Any]:
        return {"advice": self.advice} | self.__dict__

    @property
    def rank(self) -> int:
        """The recommended answer."""
        return int(self.advice.best.rank)

    @property
    def plausible(self) -> tuple[int, int]:
        """The lowest and the highest plausible rank."""
        return self.advice.best.plausible

    @property
    def probabilities(self) -> Array:
        """The probability of each rank, indexed by rank."""
        return self.advice.best.probabilities

    @property
    def detectable(self) -> int:
        """The components that stand above the noise, minor ones included."""
        return int(self.advice.best.detectable)

    @property
    def reason(self) -> str:
        return str(self.advice.best.reason)

    @property
    def ranks(self) -> dict[str, int | None]:
        """Each method's answer; None where it cannot answer."""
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
        """Whether each criterion should be right, undercount or overcount, with both margins."""
        return self.advice.verdicts

    @property
    def notes(self) -> list[str]:
        """What was done to the data, and what to know about the answers."""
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
        unanswered = [
            f"No answer from {', '.join(names)}: {why}." for why, names in refusals.items()
        ]
        return [str(note) for note in (*self.preparation, *self.advice.notes, *own, *unanswered)]

    def rows(self) -> list[dict[str, Any]]:
        """One record for each method."""
        records = []
        for name, answer in self.answers.items():
            verdict = self.diagnosis.get(name)
            records.append(
                {
                    "method": name,
                    "question": answer.question,
                    "rank": answer.rank,
                    "at_bound": answer.at_bound,
                    "expected": verdict and verdict.outcome,
                    "signal_margin": verdict and _finite(verdict.signal_margin),
                    "noise_margin": verdict and _finite(verdict.noise_margin),
                    "caution": answer.refusal or self.advice.failed_assumptions.get(name),
                }
            )
        return records

    def to_dict(self) -> dict[str, Any]:
        """The result in types that JSON can hold."""
        names = "rank plausible reason ranks at_bound n p numerical_rank scaled seed notes"
        return {name: getattr(self, name) for name in names.split()} | {"methods": self.rows()}

    def plot(self) -> "Figure":
        """A scree plot with the noise edge, beside each method's answer."""
        from rankgap.report.plots.scree import scree_and_answers

        best = self.advice.best
        return scree_and_answers(best.values, best.edge, self.rank, self.plausible, self.rows())

    def page(self) -> Page:
        low, high = self.plausible
        headline = f"{self.rank} factor{'s' * (self.rank != 1)}"
        headline += f" (plausible: {low} to {high})" * (low < high)
        size = f"n = {self.n:,} observations, p = {self.p:,} variables"
        if self.numerical_rank is not None:
            size += f", numerical rank {self.numerical_rank:,}"
        lines, last = [], None
        for row in self.rows():
            rank = "-" if row["rank"] is None else "at least " * row["at_bound"] + str(row["rank"])
            group = "" if row["question"] == last else row["question"]
            lines.append((group, row["method"], rank, self._remark(row["method"])))
            last = row["question"]
        header = ("kind", "method", "rank", "on these data")
        return Page(headline, (self.reason, size + "."), header, lines, self.notes)

    def _remark(self, name: str) -> str:
        if self.answers[name].refusal:
            return "no answer; see below"
        verdict, failed = self.diagnosis.get(name), self.advice.failed_assumptions.get(name, "")
        if verdict is None or failed:
            return failed
        if verdict.holds:
            return f"should be right, by {min(verdict.signal_margin, verdict.noise_margin):.3g}"
        if verdict.outcome == "undercount":
            return f"should undercount: signal too weak by {-verdict.signal_margin:.3g}"
        return f"should overcount: noise too wide by {-verdict.noise_margin:.3g}"


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
