"""`estimate` and `lrt`: the Python interface to a user's own data."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

from rankgap.core.checks import whole_number
from rankgap.core.spectrum import MatrixSpectrum, Needs, Spectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.io.limits import check_decomposition
from rankgap.io.objects import as_table
from rankgap.likelihood.ratio import likelihood_ratio_test, sequential_test
from rankgap.likelihood.results import LRTResult, SequentialResult
from rankgap.methods.auto import Recommendation
from rankgap.methods.registry import METHODS, Method, count_factors, find, in_order
from rankgap.prepare.prepared import MIN_COLUMNS, MIN_ROWS, Prepared
from rankgap.prepare.repair import without_dependents
from rankgap.prepare.screening import prepare
from rankgap.prepare.summaries import (
    aligned_covariance,
    looks_like_covariance,
    prepare_covariance,
    prepare_eigenvalues,
)
from rankgap.report import diagnosis
from rankgap.report.estimate import Advice, Answer, Estimate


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
    seed = whole_number("seed", seed, 0)
    max_rank = None if max_rank is None else whole_number("max_rank", max_rank, 1)
    if scale not in (None, True, False):
        raise InputError(f"scale is {scale!r}; give True or False, or leave it out.")
    if not callable(progress := progress or (lambda step: None)):
        raise InputError("progress must be a function of one string; or leave it out.")
    given = _checked_options(options)
    named = _named(methods)

    progress("preparing the data")
    prepared = _prepared(data, cov, eigenvalues, n, p, count_factors)
    spectrum, scaled, remark = _on_scale(prepared.spectrum, scale, given)
    progress("finding the eigenvalues")
    numerical_rank = spectrum.nonzero if Needs.EIGENVALUES in spectrum.offers else None
    if spectrum.nonzero < len(spectrum.values) and isinstance(spectrum, MatrixSpectrum):
        numerical_rank = spectrum.correlation.nonzero
        prepared = without_dependents(prepared)
        spectrum = prepared.spectrum.correlation if scaled else prepared.spectrum
    units = "judge" if scale is None else "ignore" if scale else "keep"
    given["auto"] = {"units": units} | given.get("auto", {})

    def answer(method: Method) -> Answer:
        progress(f"running {method.name}")
        try:
            if method.complete and prepared.filled:
                raise CannotAnswer("it is not valid on filled cells")
            selection = method.select(spectrum, max_rank, seed, **given.get(method.name, {}))
        except CannotAnswer as refusal:
            return Answer(method.name, method.question, None, str(refusal))
        return Answer(method.name, method.question, selection)

    chosen = named or _defaults(spectrum, given)
    answers = {method.name: answer(method) for method in chosen}

    def advise() -> Advice:
        auto = answers.get("auto") or answer(find("auto"))
        if not isinstance(auto.selection, Recommendation):
            raise InputError(f"There is no answer to recommend: auto {auto.refusal}.")
        return _advice(auto.selection, prepared, spectrum, answers, max_rank)

    result = Estimate(
        answers,
        spectrum.n,
        spectrum.p,
        scaled,
        seed,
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
    prepared = _prepared(data, cov, None, n, None, None)
    sequence = k is None and sigma is None
    known = ["calibration", "seed", "restarts", "assume_normal"] + ["level", "max_rank"] * sequence
    for name in options.keys() - known:
        raise InputError(f"This test has no option {name!r}; its options are: {', '.join(known)}.")
    if sequence:
        return sequential_test(prepared.spectrum, **options).with_notes(prepared.notes)
    sigma = None if sigma is None else aligned_covariance(sigma, prepared)
    test = likelihood_ratio_test(prepared.spectrum, k or 0, sigma=sigma, **options)
    return test.with_notes(prepared.notes)


def _prepared(
    data: Any,
    cov: Any,
    eigenvalues: Any,
    n: int | None,
    p: int | None,
    count: Callable[[Spectrum], int] | None,
) -> Prepared:
    if sum(source is not None for source in (data, cov, eigenvalues)) != 1:
        raise InputError("Give exactly one of the data, cov or eigenvalues.")
    if eigenvalues is not None:
        if n is None or p is None:
            raise InputError("Eigenvalues need n and p, the numbers of observations and variables.")
        n, p = whole_number("n", n, MIN_ROWS), whole_number("p", p, MIN_COLUMNS)
        return prepare_eigenvalues(eigenvalues, n, p)
    table = as_table(cov if data is None else data)
    check_decomposition(*table.values.shape)
    if p is not None:
        raise InputError("p goes with eigenvalues only; leave it out.")
    if n is not None:
        return prepare_covariance(table, whole_number("n", n, MIN_ROWS))
    if cov is not None or looks_like_covariance(table):
        raise InputError(
            "This is a covariance or correlation matrix, so it needs n, the number of "
            "observations behind it; give n (--n on the command line)."
        )
    return prepare(table, count)


def _named(methods: str | Iterable[str] | None) -> list[Method]:
    if methods is None:
        return []
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        methods = [methods]
    names = dict.fromkeys(str(name).lower() for name in methods)
    if not names:
        raise InputError("The list of methods is empty; name some, or leave it out.")
    found = [find(name) for name in names if name != "all"]
    return in_order(METHODS.values()) if "all" in names else found


def _defaults(spectrum: Spectrum, options: Mapping[str, Any]) -> list[Method]:
    """The cheap methods, and any that the user gave options for."""

    def wanted(method: Method) -> bool:
        default = method.default
        return method.name in options or (
            default(spectrum.n, spectrum.p) if callable(default) else default
        )

    return in_order(filter(wanted, METHODS.values()))


def _checked_options(options: Mapping[str, Mapping[str, Any]] | None) -> dict[str, dict[str, Any]]:
    checked = {}
    options = options or {}
    if not isinstance(options, Mapping) or not all(
        isinstance(x, Mapping) for x in options.values()
    ):
        raise InputError('Options go under a method, as in {"pc1": {"noise": 0.5}}.')
    for name, given in options.items():
        checked[find(name).name] = dict(given)
        find(name).check_options(dict(given))
    return checked


def _on_scale(
    spectrum: Spectrum, scale: bool | None, options: Mapping[str, Mapping[str, Any]]
) -> tuple[Spectrum, bool, str]:
    """The spectrum that the methods read, whether it is standardised, and a note that says so."""
    if not isinstance(spectrum, MatrixSpectrum):
        if scale:
            raise InputError("Eigenvalues cannot be rescaled; leave out scale, or give the matrix.")
        return spectrum, False, "The eigenvalues were used as given."
    if scale is None and any(isinstance(given.get("noise"), Real) for given in options.values()):
        return spectrum, False, "The columns kept their units, in which the noise level was given."
    if scale is None or scale:
        return spectrum.correlation, True, "The columns were standardised, so units do not matter."
    return spectrum, False, "The columns kept their own units."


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
