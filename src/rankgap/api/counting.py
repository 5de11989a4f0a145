"""`estimate` and `lrt`: the Python interface to a user's own data."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from rankgap import pipeline
from rankgap.core.progress import reporting
from rankgap.core.spectrum import Needs
from rankgap.core.threads import kept_pool
from rankgap.errors import InputError
from rankgap.likelihood.ratio import likelihood_ratio_test
from rankgap.likelihood.results import LRTResult, SequentialResult
from rankgap.likelihood.sequence import sequential_test
from rankgap.pipeline import Answer, Prepared, Request
from rankgap.pipeline.preparation import Purpose
from rankgap.pipeline.scale import EQUALISED, Matrices
from rankgap.prepare.summaries import aligned_covariance
from rankgap.report.deferred import Deferred
from rankgap.report.diagnosis import advise
from rankgap.report.estimate import Estimate, OnScale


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
    data : array_like of shape (n, p)
        An array, DataFrame, sparse matrix or `Table` whose rows are observations. NaN is a missing
        cell.
    cov, eigenvalues, n, p
        Instead of `data`: a covariance or correlation matrix with n, or eigenvalues with n and p.
    methods : str or list of str, optional
        Names, or "all". By default, the cheap ones; on large data, only `auto`.
    max_rank : int, optional
        The search bound q. By default 2 sqrt(min(n, p)) for methods that need one. `auto` sets
        its own.
    scale : bool, optional
        Whether to standardise the columns. By default `auto` judges the units for itself, a method
        whose model has equal noise reads them as they are if the noise is more nearly equal so,
        and the others read them standardised. A noise level in `options` keeps the units.
    options : dict, optional
        For each method, its keyword options, such as {"pc1": {"noise": 0.5}}.
    seed : int
        For the methods that draw random numbers, and for filling missing cells.
    covariates : DataFrame, array, path or list of str, optional
        Numbers and categories to regress out, with their degrees of freedom. Strings name columns
        of `data`, or a file.
    missing : list of numbers and str, optional
        What marks a missing cell. Unmistakable codes such as -99 are found anyway, unless the
        list holds "keep".
    columns : str or list, optional
        The columns to analyse: names, positions from 1, ranges such as "Q1:Q9", and patterns.
    transform : {"auto", "none", "diff", "logdiff", "log"}
        "auto" applies a file's FRED codes, or takes differences if the noise wanders.
    correlation : {"pearson", "polychoric"}
        With "polychoric", the methods that are valid on those correlations read them.
    progress : callable, optional
        Called with a short description before each step, and with a bar during each pass over
        data that are not in memory.

    Returns
    -------
    Estimate

    Raises
    ------
    InputError
        If the data or an option cannot be used. Its one line names the cause and the remedy.

    References
    ----------
    .. [1] Morimoto, Hung and Huang. Information criterion-based rank estimation methods for
       factor analysis: a unified selection consistency theorem and numerical comparison.
       https://arxiv.org/abs/2407.19959

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> data = rng.normal(size=(300, 3)) @ rng.normal(size=(3, 50)) + rng.normal(size=(300, 50))
    >>> rankgap.estimate(data).rank
    3
    >>> rankgap.estimate(cov=np.cov(data.T), n=300, methods=["ed", "ic2"]).ranks
    {'ed': 3, 'ic2': 3}
    >>> batch = np.arange(300) % 2
    >>> shifted = data + np.outer(batch, rng.normal(size=50))
    >>> rankgap.estimate(shifted).rank, rankgap.estimate(shifted, covariates=batch).rank
    (4, 3)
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
    with reporting(progress), kept_pool():
        prepared = pipeline.prepare(data, request, cov=cov, eigenvalues=eigenvalues, n=n, p=p)
        answers = {}
        for name, run in pipeline.runs(prepared, request).items():
            if not (prepared.large and request.skips_if_large(name)):
                progress(f"running {name}")
            answers[name] = run()
        return result_of(prepared, request, answers)


def result_of(prepared: Prepared, request: Request, answers: Mapping[str, Answer]) -> Estimate:
    """The pipeline's answers as an `Estimate`."""
    matrices = Matrices(prepared, request)
    matrix = matrices.ordinary
    spectrum = matrices[matrix]
    unscaled = tuple(name for name, answer in answers.items() if answer.matrix == "covariance")
    scale = () if matrix == "polychoric" else (OnScale(matrix, unscaled),)
    advice = partial(advise, prepared, request, answers)
    # Large data have no eigenvalues to show but those that `auto` counted.
    advised = advice() if "auto" in answers or matrix == EQUALISED else None
    return Estimate(
        answers=answers,
        n=spectrum.n,
        p=spectrum.p,
        columns=prepared.column_names or tuple((prepared.columns + 1).tolist()),
        matrix=matrix,
        eigenvalues=advised.best.values if advised and matrix == EQUALISED else spectrum.values,
        numerical_rank=spectrum.nonzero if Needs.EIGENVALUES in spectrum.offers else None,
        seed=request.seed,
        preparation=(*prepared.notes, *scale),
        _advice=advised or Deferred(advice),
    )


def lrt(
    data: Any = None,
    k: int | None = None,
    *,
    cov: Any = None,
    n: int | None = None,
    sigma: Any = None,
    covariates: Any = None,
    missing: Any = (),
    columns: Any = None,
    transform: str = "auto",
    **options: Any,
) -> LRTResult | SequentialResult:
    """The likelihood ratio test that k factors suffice, or that the covariance is `sigma`.

    Parameters
    ----------
    data : array_like of shape (n, p)
        Observations in rows. Rows with a missing cell are dropped.
    k : int, optional
        The number of factors. Without it or `sigma`, k = 0, 1, ... are tested in turn.
    cov, n
        Instead of `data`: a covariance or correlation matrix, with n.
    sigma : array_like of shape (p, p), optional
        The covariance under the null hypothesis.
    covariates, missing, columns, transform
        As in `estimate`.
    **options
        `calibration` ("saddlepoint", "bartlett" or "chi2"), `seed`, `restarts` and
        `assume_normal`. The sequence also takes `level` and `max_rank`.

    Returns
    -------
    LRTResult or SequentialResult
        One test, or the sequence.

    References
    ----------
    .. [1] He, Wang and Xu (2021). A note on the likelihood ratio test in high-dimensional
       exploratory factor analysis. https://arxiv.org/abs/2008.06596

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> data = rng.normal(size=(200, 2)) @ rng.normal(size=(2, 12)) + rng.normal(size=(200, 12))
    >>> rankgap.lrt(data, k=1).pvalue < 1e-6
    True
    >>> rankgap.lrt(data).k
    2
    """
    sequence = k is None and sigma is None
    known = ["calibration", "seed", "restarts", "assume_normal"] + ["level", "max_rank"] * sequence
    for name in options.keys() - known:
        raise InputError(f"This test has no option {name!r}; its options are: {', '.join(known)}.")
    if sigma is not None:  # it describes the columns as they were given
        columns = "*" if columns is None and n is None else columns
        transform = "none" if transform == "auto" else transform
    request = Request(covariates=covariates, missing=missing, columns=columns, transform=transform)
    purpose: Purpose = "test_factors" if sequence or k else "test"
    prepared = pipeline.prepare(data, request, cov=cov, n=n, purpose=purpose)
    if sequence:
        return sequential_test(prepared.spectrum, **options).with_notes(prepared.notes)
    sigma = None if sigma is None else aligned_covariance(sigma, prepared)
    test = likelihood_ratio_test(prepared.spectrum, k or 0, sigma=sigma, **options)
    return test.with_notes(prepared.notes)
