"""What `fit` returns."""

import math
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from pandas import DataFrame, Series

from rankgap.core.notes import Note
from rankgap.core.words import counted
from rankgap.factor.notes import FailedFit, Heywood, UnfinishedRotation
from rankgap.report import markup
from rankgap.report.display import Page
from rankgap.report.export import write_tables
from rankgap.report.loadings import SALIENT, grouped, heat_map, left_out, short

TEXT_ROWS, TEXT_COLUMNS, TEXT_NAME = 60, 10, 28  # what fits a terminal
HTML_ROWS, HTML_COLUMNS = 150, 20  # what fits a printed page's width, and a few pages


@dataclass(frozen=True, repr=False, eq=False)
class Solution:
    """Loadings, scores and fit for one number of factors, or of principal components.

    Everything refers to standardised columns, and to factors of unit variance. Factors are named
    F1, F2, ... and components PC1, PC2, ..., strongest first, with loadings that sum to 0 or more.

    Attributes
    ----------
    loadings : DataFrame of shape (p, k)
        The pattern: each variable's coefficients on the factors.
    factor_correlations : DataFrame of shape (k, k)
        The identity unless the rotation is oblique.
    uniquenesses : Series of shape (p,)
        The share of each variable's variance that the factors leave.
    variance_explained : Series of shape (k,)
        Each factor's share of the total variance.
    scores : DataFrame of shape (rows, k), or None
        Regression scores, with the rows' labels or positions. None if the input was a matrix.
    correlation : DataFrame of shape (p, p), or None
        The matrix that was fitted. None for wide data of more than 2,000 columns.
    extraction : {"ml", "pca"}
        Maximum likelihood, or principal components.
    rotation : str
        The rotation that was applied.
    scaled : bool
        False only for components of the covariances.
    n : int
        The number of observations, less any that differences or covariates took.
    chi2, df, rmsea, rmsea_interval, tli, bic
        Bartlett's chi-square with its degrees of freedom, the RMSEA with its 90% interval, the
        Tucker-Lewis index, and chi2 - df ln n. NaN, and `df` None, for components.
    converged : bool
        Whether both the fit and the rotation did.
    heywood : tuple
        The labels of the variables whose uniqueness is at its lower bound.
    records : tuple of Note
        What `notes` puts into words.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> rows = np.repeat(rng.standard_normal((500, 2)), 4, axis=1) + rng.standard_normal((500, 8))
    >>> solution = rankgap.fit(rows, k=2)
    >>> solution.loadings.shape, solution.scores.shape, solution.heywood
    ((8, 2), (500, 2), ())
    """

    loadings: DataFrame
    factor_correlations: DataFrame
    uniquenesses: Series
    variance_explained: Series
    scores: DataFrame | None
    correlation: DataFrame | None
    extraction: str
    rotation: str
    scaled: bool
    n: int
    chi2: float
    df: int | None
    rmsea: float
    rmsea_interval: tuple[float, float]
    tli: float
    bic: float
    converged: bool
    heywood: tuple[Any, ...]
    records: tuple[Note, ...]

    @property
    def k(self) -> int:
        """The number of factors or components."""
        return self.loadings.shape[1]

    @property
    def p(self) -> int:
        """The number of variables."""
        return len(self.loadings)

    @property
    def variables(self) -> list[str]:
        """The variables' names. Unnamed columns are counted from 1, as they are in the notes."""
        labels = self.loadings.index
        return [name if isinstance(name, str) else f"column {name + 1}" for name in labels]

    @property
    def noun(self) -> str:
        """What one column of the loadings is called."""
        return "factor" if self.extraction == "ml" else "principal component"

    @property
    def oblique(self) -> bool:
        """Whether the factors were allowed to correlate."""
        return self.rotation in ("oblimin", "promax")

    @property
    def notes(self) -> list[str]:
        """What was done to the data, and what to know about the solution."""
        return [str(note) for note in self.records]

    def to_dict(self) -> dict[str, Any]:
        """All but the scores and the fitted matrix, in types that JSON can hold."""
        names = "k n p extraction rotation scaled converged heywood df notes"
        arrays = "loadings factor_correlations uniquenesses variance_explained"
        return (
            {name: getattr(self, name) for name in names.split()}
            | {name: _finite(getattr(self, name)) for name in ("chi2", "rmsea", "tli", "bic")}
            | {"rmsea_interval": [_finite(end) for end in self.rmsea_interval]}
            | {"columns": self.loadings.index.tolist(), "factors": self.loadings.columns.tolist()}
            | {name: getattr(self, name).to_numpy().tolist() for name in arrays.split()}
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write each table as a CSV file in `folder`, and `to_dict` as solution.json.

        It replaces only files that an earlier call wrote there and that have not changed since.
        """
        names = "loadings factor_correlations uniquenesses variance_explained scores correlation"
        tables = {name: getattr(self, name) for name in names.split()}
        write_tables(folder, tables, "solution", self.to_dict())

    def page(self) -> Page:
        """The solution as text."""
        shown = self.loadings.iloc[:, :TEXT_COLUMNS]
        order = grouped(shown, TEXT_ROWS)
        body = [
            (_clipped(name), *(short(value).rjust(4) for value in row), short(unique))
            for name, row, unique in zip(
                np.array(self.variables, dtype=object)[order],
                shown.to_numpy()[order],
                self.uniquenesses.to_numpy()[order],
                strict=True,
            )
        ]
        gap = [("",) * (shown.shape[1] + 2)]
        shares = self.variance_explained.iloc[:TEXT_COLUMNS]
        body += [*gap, ("variance explained", *(f"{share:4.0%}" for share in shares), "")]
        if self.oblique:
            between = self.factor_correlations.iloc[:TEXT_COLUMNS, :TEXT_COLUMNS]
            body += gap + [
                (f"correlation with {name}", *(short(value).rjust(4) for value in row), "")
                for name, row in between.iterrows()
            ]
        header = ("variable", *(name.rjust(4) for name in shown.columns), "unique")
        about = [
            *self.overview(),
            *self.warnings(),
            *left_out(self.loadings, TEXT_ROWS, TEXT_COLUMNS),
        ]
        table = (header, body) if self.k else ((), [])
        return Page(self.headline(), about, *table, self.remarks())

    def headline(self) -> str:
        """The number and kind of factors, and their rotation."""
        how = " by maximum likelihood" * (self.extraction == "ml" and self.k > 0)
        turned = f", {self.rotation} rotation" * (self.rotation != "none")
        return counted(self.k, self.noun) + how + turned

    def overview(self) -> list[str]:
        """Sentences on the size of the data, the variance explained and the fit."""
        size = f"n = {self.n:,} observations, p = {self.p:,} variables"
        share = f"; {self.variance_explained.sum():.1%} of the variance is explained" * (self.k > 0)
        return [f"{size}{share}.", *([f"{self.fit_text()}."] if math.isfinite(self.chi2) else [])]

    def fit_text(self) -> str:
        """The fit indices, as a paper would give them."""
        low, high = (short(end, 3) for end in self.rmsea_interval)
        tli = f"TLI = {short(self.tli, 3)}, " * math.isfinite(self.tli)
        return (
            f"RMSEA = {short(self.rmsea, 3)} (90% CI {low} to {high}), {tli}"
            f"BIC = {self.bic:.1f}, chi-square({self.df}) = {self.chi2:.1f}"
        )

    def warnings(self) -> list[str]:
        """The notes that say that the solution is improper or unfinished."""
        return [str(note) for note in self.records if isinstance(note, _GRAVE)]

    def remarks(self) -> list[str]:
        """The other notes."""
        return [str(note) for note in self.records if not isinstance(note, _GRAVE)]

    def heat_maps(self) -> str:
        """The loadings, the variance explained and any factor correlations, as HTML."""
        if not self.k:
            return markup.tagged("p", f"With no {self.noun}s there are no loadings.")
        shown = self.loadings.iloc[:, :HTML_COLUMNS]
        order = grouped(shown, HTML_ROWS)
        rows = shown.iloc[order].set_axis(np.array(self.variables, dtype=object)[order])
        shares = self.variance_explained.iloc[:HTML_COLUMNS]
        key = (
            f"Blue is positive and orange negative; loadings of {short(SALIENT)} or more are bold."
        )
        parts = [
            markup.tagged(
                "p", " ".join([key, *left_out(self.loadings, HTML_ROWS, HTML_COLUMNS)]), kind="lead"
            ),
            heat_map(rows, self.uniquenesses.iloc[order]),
            markup.tagged("h3", "Variance explained, in %"),
            markup.table(list(shares.index), [[f"{100 * share:.1f}" for share in shares]]),
        ]
        if self.oblique:
            between = self.factor_correlations.iloc[:HTML_COLUMNS, :HTML_COLUMNS]
            parts += [markup.tagged("h3", f"Correlations of the {self.noun}s"), heat_map(between)]
        return "\n".join(parts)

    def __repr__(self) -> str:
        return self.page().text()

    def _repr_html_(self) -> str:
        return markup.fragment(
            markup.tagged("h3", self.headline()),
            markup.tagged("p", *self.overview()),
            markup.tagged("p", *self.warnings(), kind="warning"),
            self.heat_maps(),
            markup.listed(self.remarks()),
        )


_GRAVE = (FailedFit, Heywood, UnfinishedRotation)


def _clipped(name: str) -> str:
    """A name on one line. Long names often differ only at one end, so both ends stay."""
    name = "".join(char if char.isprintable() else " " for char in name)
    return name if len(name) <= TEXT_NAME else f"{name[:13]}...{name[16 - TEXT_NAME :]}"


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
