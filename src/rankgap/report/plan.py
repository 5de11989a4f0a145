"""What `gaps` returns."""

from dataclasses import asdict, dataclass
from typing import Any

from rankgap.report.display import Page, Report


@dataclass(frozen=True)
class Outlook:
    """One method's prospects. Fields that need a spike, or a simulation, are otherwise None.

    Attributes
    ----------
    method : str
    weakest_spike : float or None
        The spike above which both gap conditions hold; None if the noise is too wide for any.
    verdict : {"right", "undercount", "overcount"} or None
        What the criterion does in the limit, at the given spike.
    signal_margin, noise_margin : float or None
        Each gap condition holds when its margin is positive.
    n_needed : int or None
        The smallest n at which both conditions hold, with p fixed.
    accuracy, standard_error : float or None
        The simulated share of right answers, and its Monte Carlo error.

    Examples
    --------
    >>> import rankgap
    >>> outlook = rankgap.gaps(200, 100, spike=2).methods["bic"]
    >>> outlook.verdict
    'undercount'
    >>> outlook.n_needed > 200
    True
    """

    method: str
    weakest_spike: float | None = None
    verdict: str | None = None
    signal_margin: float | None = None
    noise_margin: float | None = None
    n_needed: int | None = None
    accuracy: float | None = None
    standard_error: float | None = None


@dataclass(frozen=True, repr=False)
class Plan(Report):
    """The limits of detection for n x p data, as `gaps` returns them.

    Attributes
    ----------
    n, p : int
    noise_mean, noise_edge : float
        The mean of the noise eigenvalues, and the upper edge of their sample eigenvalues.
    identifiable_above : float
        No method can find a weaker spike.
    spike : float or None
    replicates : int
        As they were given.
    methods : dict of str to Outlook
        Each criterion's prospects, and after a simulation those of ``auto``.

    Examples
    --------
    >>> import rankgap
    >>> plan = rankgap.gaps(400, 100)
    >>> round(plan.noise_edge, 2), len(plan.to_frame())
    (2.25, 9)
    """

    n: int
    p: int
    noise_mean: float
    noise_edge: float
    identifiable_above: float
    spike: float | None
    replicates: int
    methods: dict[str, Outlook]

    def rows(self) -> list[dict[str, Any]]:
        return [asdict(outlook) for outlook in self.methods.values()]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON."""
        return asdict(self) | {"methods": self.rows()}

    def page(self) -> Page:
        formats = {"method": "", "weakest_spike": ".4g"}
        if self.spike is not None:
            formats |= {
                "verdict": "",
                "signal_margin": ".3g",
                "noise_margin": ".3g",
                "n_needed": ",",
            }
        if self.replicates:
            formats |= {"accuracy": ".3f", "standard_error": ".3f"}
        lines = [
            ["-" if row[key] is None else format(row[key], spec) for key, spec in formats.items()]
            for row in self.rows()
        ]
        size = (
            f"n = {self.n:,}, p = {self.p:,}. The noise eigenvalues have mean "
            f"{self.noise_mean:.4g}, and the sample's noise edge is {self.noise_edge:.4g}."
        )
        notes = ["A dash means that no spike, or no n, meets both of a criterion's gap conditions."]
        if self.spike is not None:
            known = "is" if self.spike > self.identifiable_above else "is not"
            size += f" A spike of {self.spike:g} {known} identifiable."
            notes.append("A condition holds when its margin is positive. n needed keeps p fixed.")
        if self.replicates:
            notes.append(f"Accuracy is over {self.replicates:,} Gaussian data sets.")
        headline = f"A spike is identifiable above {self.identifiable_above:.4g}"
        return Page(headline, [size], [key.replace("_", " ") for key in formats], lines, notes)
