"""The table that `compare` returns, as text and as JSON."""

import math
from typing import Any

from pandas import DataFrame

from rankgap.core.notes import Note
from rankgap.core.words import counted, listing
from rankgap.report.display import Page
from rankgap.report.loadings import SALIENT, short

KEY = (
    "Probability is that of exactly k major factors. Cumulative is the share of variance in the "
    "first k eigenvalues. Salient is the fewest variables on any factor with a loading of "
    f"{short(SALIENT)} or more."
)
FIT_KEY = "Lower RMSEA and BIC, and higher TLI, mean a closer fit."
TEST_KEY = "The p-value is from the calibrated test that k factors fit exactly."


class Untested(Note):
    """Why the calibrated test has no p-value for these k."""

    ks: tuple[int, ...]
    reason: str

    def __str__(self) -> str:
        which = f" for k = {listing([str(k) for k in self.ks])}" if self.ks else ""
        return f"The calibrated test gives no p-value{which}: {self.reason.rstrip('.')}."


class TestedCompleteRows(Note):
    """The test left out the rows with missing cells."""

    n: int

    def __str__(self) -> str:
        return f"The calibrated test uses the {counted(self.n, 'complete row')}."


def cells(comparison: DataFrame) -> tuple[list[str], list[list[str]]]:
    """The header and the rows as text, without the columns that are empty."""
    formats = {
        "k": lambda row: str(row.k),
        "probability": lambda row: _percent(row.probability),
        "eigenvalue": lambda row: _number(
            row.eigenvalue, "#.3g" if row.eigenvalue < 100 else ".0f"
        ),
        "cumulative": lambda row: f"{row.cumulative_variance:.1%}",
        "RMSEA (90% CI)": _rmsea,
        "TLI": lambda row: short(row.tli, 3),
        "BIC": lambda row: _number(row.bic, ".1f"),
        "p-value": lambda row: "<.001" if row.pvalue < 0.001 else short(row.pvalue, 3),
        "salient": lambda row: str(row.fewest_salient) if row.k else "-",
        "fit": lambda row: "failed" if not row.converged else "Heywood" if row.heywood else "",
    }
    columns = {name: list(map(show, comparison.itertuples())) for name, show in formats.items()}
    columns = {name: texts for name, texts in columns.items() if set(texts) - {"-", ""}}
    return list(columns), [list(row) for row in zip(*columns.values(), strict=True)]


def key(comparison: DataFrame) -> str:
    """What the columns that are shown mean."""
    extras = ((FIT_KEY, "rmsea"), (TEST_KEY, "pvalue"))
    return " ".join([KEY, *(text for text, name in extras if comparison[name].notna().any())])


def page(comparison: DataFrame) -> Page:
    """The comparison as text."""
    headline = f"Recommended: {counted(comparison.attrs['rank'], 'factor')}"
    return Page(headline, [key(comparison)], *cells(comparison), comparison.attrs["notes"])


def to_dict(comparison: DataFrame) -> dict[str, Any]:
    """The comparison in types that JSON can hold."""
    rows = comparison.astype(object).where(comparison.notna(), None).to_dict("records")
    return comparison.attrs | {"rows": rows}


def _rmsea(row: Any) -> str:
    if math.isnan(row.rmsea):
        return "-"
    return f"{short(row.rmsea, 3)} ({short(row.rmsea_low, 3)}-{short(row.rmsea_high, 3)})"


def _percent(share: float) -> str:
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def _number(value: float, form: str) -> str:
    return "-" if math.isnan(value) else format(value, form)
