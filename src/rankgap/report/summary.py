"""What `summarise` returns: the whole analysis as one HTML page."""

import base64
import os
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from pandas import DataFrame

from rankgap.core.arrays import Array
from rankgap.core.files import write_text
from rankgap.core.words import counted
from rankgap.errors import InputError
from rankgap.methods.auto import Recommendation
from rankgap.pipeline import Answer
from rankgap.report import comparison, markup
from rankgap.report.solution import Solution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Should any text escape being escaped, the browser still runs and fetches nothing.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
MOST_NAMED = 60


@dataclass(frozen=True, repr=False, eq=False)
class Summary:
    """The number of factors, its rivals, the solution, and a paragraph for a paper.

    A notebook shows it as the page that `save` writes.

    Attributes
    ----------
    solution : Solution
        As from `fit`.
    comparison : DataFrame
        As from `compare`.
    paragraph : str
        What was done and found, for a methods section.
    references : tuple of str
        The works that the paragraph cites.
    eigenvalues : ndarray
        Those of the correlations, or of the covariances if the columns kept their units.
    recommendation, answers
        `auto`'s answer, and those of the methods that it is compared with.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> rows = np.repeat(rng.standard_normal((500, 2)), 6, axis=1) + rng.standard_normal((500, 12))
    >>> summary = rankgap.summarise(rows)
    >>> summary.paragraph[:44]
    'We analysed 500 observations of 12 variables'
    """

    solution: Solution
    comparison: DataFrame
    paragraph: str
    references: tuple[str, ...]
    eigenvalues: Array
    recommendation: Recommendation
    answers: Mapping[str, Answer]

    def plot(self) -> "Figure":
        """The scree plot, beside the probability of each number of factors."""
        from rankgap.report.plots.eigenvalues import scree_and_probabilities

        best, parallel = self.recommendation, self.answers.get("parallel")
        null = parallel.selection.threshold if parallel and parallel.selection else None
        matrix = "correlations" if self.solution.scaled else "covariances"
        return scree_and_probabilities(
            self.eigenvalues, null, best.probabilities, int(best.rank), matrix
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page, which needs no other file, under a name that ends in .html."""
        check_report_path(Path(path))
        write_text(
            path,
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n'
            f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"{markup.tagged('title', f'rankgap: {self._headline()}')}</head>\n"
            f"<body>{self._repr_html_()}</body></html>\n",
        )

    def _headline(self) -> str:
        low, high = self.recommendation.plausible
        spread = f" (plausible: {low} to {high})" * (low < high)
        return counted(int(self.recommendation.rank), "factor") + spread

    def __repr__(self) -> str:
        return "\n\n".join([self.paragraph, *self.references])

    def _repr_html_(self) -> str:
        solution, tagged = self.solution, markup.tagged
        ks = self.comparison["k"].tolist()
        chosen = ks.index(solution.k) if solution.k in ks else None
        notes, said = solution.remarks(), solution.notes
        on_others = [note for note in self.comparison.attrs["notes"] if note not in said]
        names = ", ".join(solution.variables[:MOST_NAMED])
        more = f" and {solution.p - MOST_NAMED:,} more" * (solution.p > MOST_NAMED)
        return markup.fragment(
            tagged("h1", self._headline()),
            tagged("p", self.recommendation.reason),
            self._figure(),
            self._other_answers(),
            tagged("h2", "Candidate numbers of factors"),
            tagged("p", comparison.key(self.comparison), kind="lead"),
            markup.table(*comparison.cells(self.comparison), chosen),
            markup.listed(on_others, "aside"),
            tagged("h2", f"The solution: {solution.headline()}"),
            tagged("p", *solution.overview()),
            tagged("p", *solution.warnings(), kind="warning"),
            solution.heat_maps(),
            tagged("h2", "What was done to the data"),
            markup.listed([f"Analysed {counted(solution.p, 'variable')}: {names}{more}.", *notes]),
            tagged("h2", "Methods paragraph"),
            tagged("p", self.paragraph),
            tagged("h3", "References") * bool(self.references),
            markup.listed(self.references, "references"),
        )

    def _figure(self) -> str:
        image = BytesIO()
        self.plot().savefig(image, format="png", dpi=220, metadata={"Software": None})
        source = f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
        return f'<img alt="Scree plot, and the probability of each number" src="{source}">'

    def _other_answers(self) -> str:
        found = [
            f"{name} {'at least ' * answer.at_bound}{answer.rank}"
            for name, answer in self.answers.items()
            if answer.rank is not None
        ]
        text = f"Components above the noise, minor ones included: {self.recommendation.detectable}."
        others = f" Other methods: {', '.join(found)}." * bool(found)
        return markup.tagged("p", text + others, kind="aside")


def check_report_path(path: Path) -> None:
    """Before the work starts, and so that a slip never replaces a data file."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"Cannot save a report as {path.name!r}; end its name in .html.")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(
            f"Cannot save a report as {str(path)!r}; name a file in an existing folder."
        )
