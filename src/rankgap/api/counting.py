"""`estimate` and `lrt`: the Python interface to a user's own data."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rankgap import pipeline
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.errors import InputError
from rankgap.likelihood.ratio import likelihood_ratio_test, sequential_test
from rankgap.likelihood.results import LRTResult, SequentialResult
from rankgap.methods.auto import Recommendation
from rankgap.pipeline import Answer, Request
from rankgap.pipeline.scale import is_scaled
from rankgap.prepare.prepared import Prepared
from rankgap.prepare.summaries import (
    aligned_covariance,
)
from rankgap.report import diagnosis
from rankgap.report.estimate import Advice, Estimate


def estimate(
    data: Any = None,
    *,
    cov: Any = None,
    eigenvalues: Any = None,
    n: int | None = None,
    p: int | None = None,
    methods: str | Iterable[str] | None = None,
    max_rank: int | None = None,
    scale: bool | None = None,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    seed: int = 0,
    covariates: Any = None,
    missing: Any = (),
    columns: Any = None,
    transform: str = "auto",
    correlation: str = "pearson",
    progress: Callable[[str], object] | None = None,
) -> Estimate:
    """How many factors, or principal components, do these data have?

    Parameters
    ----------
    data : shape (n, p)
        An array, DataFrame or sparse matrix whose rows are observations. NaN is a missing cell.
    cov, eigenvalues, n, p
        Instead of `data`: a covariance or correlation matrix with n, or eigenvalues with n and p.
    methods
        Names, or "all". By default, the cheap ones.
    max_rank
        The search bound q. By default 2 sqrt(min(n, p)) for methods that need one. `auto` sets
        its own.
    scale
        Whether to standardise the columns. By default they are, unless an option states a noise
        level in the data's units, and `auto` judges the units for itself.
    options
        For each method, its keyword options, such as {"pc1": {"noise": 0.5}}.
    seed
        For the methods that draw random numbers.
    progress
        Called with a short description before each step.
    """
    request = Request(
        methods=methods,
        max_rank=max_rank,
        scale=scale,
        options=options,
        seed=seed,
        covariates=covariates,
        missing=missing,
        columns=columns,
        transform=transform,
        correlation=correlation,
    )
    if not callable(progress := progress or (lambda step: None)):
        raise InputError("progress must be a function of one string; or leave it out.")

    progress("preparing the data")
    prepared = pipeline.prepare(data, request, cov=cov, eigenvalues=eigenvalues, n=n, p=p)
    scaled = is_scaled(prepared.spectrum, request)
    spectrum = prepared.spectrum.correlation if scaled else prepared.spectrum
    numerical_rank = spectrum.nonzero if Needs.EIGENVALUES in spectrum.offers else None
    remark = "The columns were standardised, so units do not matter."
    if not scaled:
        remark = "The columns kept their own units."
    answers = pipeline.answer(prepared, request, progress)

    def advise() -> Advice:
        best = answers["auto"].selection if "auto" in answers else None
        if not isinstance(best, Recommendation):
            best = pipeline.recommend(prepared, request)
        return _advice(best, prepared, spectrum, answers, request.max_rank)

    result = Estimate(
        answers,
        spectrum.n,
        spectrum.p,
        scaled,
        request.seed,
        spectrum.values,
        numerical_rank,
        (*prepared.notes, remark),
        advise,
    )
    if "auto" in answers:
        _ = result.advice
    return result


def lrt(
    data: Any = None,
    k: int | None = None,
    *,
    cov: Any = None,
    n: int | None = None,
    sigma: Any = None,
    **options: Any,
) -> LRTResult | SequentialResult:
    """The likelihood ratio test that k factors suffice, or that the covariance is `sigma`.

    Give rows, or a covariance or correlation matrix with n. Without k or sigma, it tests
    k = 0, 1, ... in turn. The options are `calibration` ("saddlepoint", "bartlett" or "chi2"),
    `seed`, `restarts` and `assume_normal`; the sequence also takes `level` and `max_rank`.
    """
    prepared = pipeline.prepare(data, cov=cov, n=n, fill=False)
    sequence = k is None and sigma is None
    known = ["calibration", "seed", "restarts", "assume_normal"] + ["level", "max_rank"] * sequence
    for name in options.keys() - known:
        raise InputError(f"This test has no option {name!r}; its options are: {', '.join(known)}.")
    if sequence:
        return sequential_test(prepared.spectrum, **options).with_notes(prepared.notes)
    sigma = None if sigma is None else aligned_covariance(sigma, prepared)
    test = likelihood_ratio_test(prepared.spectrum, k or 0, sigma=sigma, **options)
    return test.with_notes(prepared.notes)


def _advice(
    best: Recommendation,
    prepared: Prepared,
    spectrum: Spectrum,
    answers: dict[str, Answer],
    max_rank: int | None,
) -> Advice:
    notes = list(best.notes)
    if best.left_out.any():
        lines = prepared.describe_lines(best.left_out)
        notes.append(f"auto left out {lines}, which others determine almost exactly.")
    if ratio := diagnosis.dominance(best):
        notes.append(f"One factor dominates: its eigenvalue is {ratio:,.1f} times the second.")
    if max_rank is not None and best.rank > max_rank:
        notes.append(f"auto sets its own bound, and found more than max_rank = {max_rank}.")
    verdicts = diagnosis.gap_verdicts(spectrum, int(best.rank))
    selections = {name: a.selection for name, a in answers.items() if a.selection is not None}
    failed = diagnosis.failed_assumptions(selections, spectrum, best, verdicts)
    return Advice(best, verdicts, dict(failed), tuple(notes))
