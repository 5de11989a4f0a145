"""One prepared data set, and the solutions, comparison and report that share the work on it."""

import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

import numpy as np
from pandas import DataFrame, Index, Series

from rankgap import pipeline
from rankgap.auto.notes import TookLogarithms
from rankgap.core.checks import one_of, whole_number
from rankgap.core.notes import Note
from rankgap.core.spectrum import RowsSpectrum
from rankgap.errors import InputError
from rankgap.factor.extraction import EXTRACTIONS, Extracted, Extractor
from rankgap.factor.notes import OnRecordedScale, UnfinishedRotation, UsedComponents
from rankgap.factor.rotation import ROTATIONS, Rotated, rotate
from rankgap.factor.scores import row_scores
from rankgap.likelihood.ratio import Untestable, likelihood_ratio_test
from rankgap.methods.auto import Recommendation
from rankgap.pipeline import Request
from rankgap.report.comparison import TestedCompleteRows, Untested
from rankgap.report.loadings import SALIENT
from rankgap.report.paragraph import methods_paragraph
from rankgap.report.solution import Solution
from rankgap.report.summary import Summary

KEYWORDS = (
    "rotation",
    "extraction",
    "correlation",
    "columns",
    "missing",
    "transform",
    "covariates",
    "scale",
    "seed",
    "methods",
    "max_rank",
    "options",
)
NEIGHBOURS = 2  # beyond the plausible ranks, in a comparison
FARTHEST = 8  # from the recommended rank, likewise
RIVALS = {"ml": ("parallel", "ekc", "map"), "pca": ("parallel", "ic2", "ed", "er")}


class Analysis:
    """The arguments are those of `rankgap.summarise`, without the numbers of factors."""

    def __init__(
        self,
        data: Any = None,
        *,
        cov: Any = None,
        n: int | None = None,
        rotation: str | None = None,
        extraction: str = "auto",
        correlation: str = "auto",
        **keywords: Any,
    ) -> None:
        for name in keywords.keys() - KEYWORDS:
            raise InputError(f"There is no option {name!r}; choose from: {', '.join(KEYWORDS)}.")
        one_of("correlation", correlation, ("auto", "pearson", "polychoric"))
        asked = "polychoric" if correlation == "polychoric" else "pearson"
        follows = asked == "pearson" and keywords.get("transform", "auto") == "auto"
        request = Request(correlation=asked, follows_count=follows, **keywords)
        if rotation is not None:
            one_of("rotation", rotation, ROTATIONS)
        one_of("extraction", extraction, EXTRACTIONS)
        self.request, self.rotation = request, rotation
        self.prepared = prepared = pipeline.prepare(
            data, request, cov=cov, n=n, purpose="whole" if extraction == "ml" else "count"
        )
        self.scaled = request.scale is not False
        self.extractor = Extractor(
            prepared, extraction, scaled=self.scaled, look_for_items=correlation == "auto"
        )
        self._rotated: dict[int, tuple[str, Rotated]] = {}

    @cached_property
    def best(self) -> Recommendation:
        return pipeline.recommend(self.prepared, self.request)

    @property
    def _advice(self) -> tuple[Note, ...]:
        return (*self.best.notes, *[OnRecordedScale()] * (TookLogarithms() in self.best.notes))

    def solution(self, k: int | None) -> Solution:
        """The rotated solution, with k factors or with the recommended number."""
        advice = self._advice if k is None else ()
        k = int(self.best.rank) if k is None else whole_number("k", k, 0)
        found, (rotation, rotated) = self.extractor.extract(k), self._rotate(k)
        prepared = self.prepared
        variables = Index(prepared.column_names or prepared.columns, name="variable")
        factors = [f"{'F' if found.extraction == 'ml' else 'PC'}{j + 1}" for j in range(k)]
        scores, matrix = None, self.extractor.correlation(found.extraction)
        if prepared.observed is not None:
            plain = row_scores(prepared.observed, found.weights, found.loadings, found.uniquenesses)
            scores = DataFrame(plain @ rotated.axes, prepared.row_labels, factors)
        return Solution(
            loadings=DataFrame(rotated.loadings, variables, factors),
            factor_correlations=DataFrame(rotated.correlations, factors, factors),
            uniquenesses=Series(found.uniquenesses, variables, name="uniqueness"),
            variance_explained=Series(rotated.variances(found.shares), factors, name="share"),
            scores=scores,
            correlation=None
            if matrix is None
            else DataFrame(matrix, variables, variables.rename(None)),
            extraction=found.extraction,
            rotation=rotation,
            scaled=self.scaled or found.extraction == "ml",
            n=prepared.spectrum.n,
            **asdict(found.indices),
            converged=found.converged and rotated.converged,
            heywood=tuple(variables[list(found.heywood)].tolist()),
            records=(
                *self.prepared.notes,
                *advice,
                *found.notes,
                *[UnfinishedRotation(rotation)] * (not rotated.converged),
            ),
        )

    def comparison(self, ks: Iterable[int] | None, also: int | None = None) -> DataFrame:
        """One row for each of `ks`, or else for the neighbours of the recommendation and `also`."""
        chosen = self._neighbours(also) if ks is None else self._checked(ks)
        # Largest first, so that the fewer components are among those found already.
        solutions = {k: self.extractor.extract(k) for k in reversed(chosen)}
        pvalues, remarks = self._tests([k for k in chosen if solutions[k].extraction == "ml"])
        rows = [self._row(k, solutions[k], pvalues.get(k, math.nan)) for k in chosen]
        table = DataFrame(rows, index=chosen)
        fitted = [note for k in chosen for note in solutions[k].notes]
        if 0 < len(late := [k for k in chosen if solutions[k].extraction != "ml"]) < len(chosen):
            first = min(late)
            fitted = [replace(x, first=first) if type(x) is UsedComponents else x for x in fitted]
        notes = dict.fromkeys(map(str, (*self.prepared.notes, *self._advice, *fitted, *remarks)))
        table.attrs = {"rank": int(self.best.rank), "notes": list(notes)}
        return table

    def summary(self, k: int | None, ks: Iterable[int] | None = None) -> Summary:
        """The solution and the comparison, with other methods' answers and a methods paragraph."""
        solution, spectrum = self.solution(k), self.extractor.spectrum
        cheap = [method.name for method in self.request.chosen(spectrum.n, spectrum.p)]
        if self.request.methods is None:
            cheap = [name for name in RIVALS[solution.extraction] if name in cheap]
        # They read the matrix whose eigenvalues the report shows.
        plain = replace(
            self.prepared, spectrum=self.prepared.pearson or self.prepared.spectrum, pearson=None
        )
        others = [name for name in cheap if name != "auto"]
        answers = pipeline.answer(plain, replace(self.request, methods=others)) if others else {}
        paragraph, references = methods_paragraph(solution, self.best, answers, self.prepared)
        return Summary(
            solution,
            self.comparison(ks, solution.k),
            paragraph,
            tuple(references),
            spectrum.values,
            self.best,
            answers,
        )

    def _rotate(self, k: int) -> tuple[str, Rotated]:
        if k not in self._rotated:
            found = self.extractor.extract(k)
            name = self.rotation or ("oblimin" if found.extraction == "ml" else "none")
            name = name if k > 1 else "none"
            self._rotated[k] = name, rotate(found.loadings, name, seed=self.request.seed)
        return self._rotated[k]

    def _neighbours(self, also: int | None) -> list[int]:
        rank, (low, high) = int(self.best.rank), self.best.plausible
        first = max(min(low, rank) - NEIGHBOURS, rank - FARTHEST, 0)
        last = min(max(high, rank) + NEIGHBOURS, rank + FARTHEST, self.extractor.most)
        return sorted({*range(first, last + 1), rank if also is None else also})

    def _checked(self, ks: Any) -> list[int]:
        chosen, most = set(), self.extractor.spectrum.nonzero
        for k in ks if isinstance(ks, Iterable) and not isinstance(ks, str) else [ks]:
            if (k := whole_number("k", k, 0)) > most:
                self.extractor.extract(k)  # refuses, before a long range is gone through
            chosen.add(k)
        if not chosen:
            raise InputError("There are no numbers of factors to compare; give some, or none.")
        return sorted(chosen)

    def _row(self, k: int, found: Extracted, pvalue: float) -> dict[str, Any]:
        values, chances = self.extractor.spectrum.leading(k), self.best.probabilities
        rotated, indices = self._rotate(k)[1], found.indices
        salient = (np.abs(rotated.loadings) >= SALIENT).sum(axis=0)
        return {
            "k": k,
            "probability": float(chances[k]) if k < len(chances) else 0.0,
            "eigenvalue": values[k - 1] if k else math.nan,
            "cumulative_variance": values.sum() / self.extractor.spectrum.variances.sum(),
            "rmsea": indices.rmsea,
            "rmsea_low": indices.rmsea_interval[0],
            "rmsea_high": indices.rmsea_interval[1],
            "tli": indices.tli,
            "bic": indices.bic,
            "pvalue": pvalue,
            "fewest_salient": int(salient.min()) if k else 0,
            "heywood": bool(found.heywood),
            "converged": found.converged and rotated.converged,
        }

    def _tests(self, ks: list[int]) -> tuple[dict[int, float], list[Note]]:
        """The calibrated test's p-values, and notes on how they came about or why they did not."""
        ks = [k for k in ks if self.extractor.extract(k).indices.df]
        if not ks:
            return {}, []
        spectrum = self.prepared.pearson or self.prepared.spectrum
        notes: list[Note] = []
        if (cells := self.extractor.holed) is not None:
            complete = cells[~np.isnan(cells).any(axis=1)]
            if len(complete) <= spectrum.p:
                return {}, [Untested((), "it needs more complete rows than variables")]
            if len(cells) != spectrum.n:
                return {}, [Untested((), "it cannot take both covariates and missing cells here")]
            spectrum, notes = RowsSpectrum.of(complete), [TestedCompleteRows(len(complete))]
        try:
            tests = {k: likelihood_ratio_test(spectrum, k, seed=self.request.seed) for k in ks}
        except Untestable as error:
            return {}, [Untested((), str(error))]
        if withheld := [k for k in ks if tests[k].withheld]:
            notes.append(Untested(tuple(withheld), str(tests[withheld[-1]].reason)))
        return {k: test.pvalue for k, test in tests.items()}, notes
