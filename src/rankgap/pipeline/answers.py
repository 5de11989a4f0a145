"""Running the methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rankgap.core.arrays import IntArray
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.errors import CannotAnswer, InputError, option
from rankgap.io.limits import decomposition_obstacle
from rankgap.methods.auto import Recommendation
from rankgap.methods.registry import Method, find
from rankgap.pipeline.request import Request
from rankgap.pipeline.scale import Matrices
from rankgap.prepare.large.spectrum import LargeSpectrum
from rankgap.prepare.prepared import Prepared

NO_ANSWER = -1


@dataclass(frozen=True)
class Answer:
    """One method's evidence, or the reason why it has none.

    Attributes
    ----------
    method, question : str
        The method's name, and the kind of question that it answers.
    rank : int or None
        Its answer.
    at_bound : bool
        Whether that is its search bound, which means "at least".
    selection : Selection or None
        The answer with its curve or threshold.
    refusal : str or None
        Why there is no answer.
    matrix : {"correlation", "covariance", "polychoric", "eigenvalues", "equalised"} or None
        What it read.
    skipped : bool
        Whether it was left out because the data are large and it was not named.

    Examples
    --------
    >>> import rankgap
    >>> result = rankgap.estimate(eigenvalues=[9, 1.2, 1.1, 1, 0.9, 0.8], n=200, p=6)
    >>> result.answers["bic"].rank, result.answers["bic"].matrix
    (1, 'eigenvalues')
    >>> result.answers["act"].refusal
    'needs the correlation spectrum, which this input does not hold'
    """

    method: str
    question: str
    selection: Selection | None
    refusal: str | None = None
    matrix: str | None = None
    skipped: bool = False

    @property
    def rank(self) -> int | None:
        return None if self.selection is None else int(self.selection.rank)

    @property
    def at_bound(self) -> bool:
        return self.selection is not None and self.rank == self.selection.bound


def answer(source: Prepared | Spectrum, request: Request) -> dict[str, Answer]:
    """Each requested method's answer, by its name."""
    return {name: run() for name, run in runs(source, request).items()}


def runs(source: Prepared | Spectrum, request: Request) -> dict[str, Callable[[], Answer]]:
    """The same, still to be worked out, for a caller that reports its progress."""
    matrices = _matrices(source, request)
    chosen = request.chosen(matrices.prepared.spectrum.n, matrices.prepared.spectrum.p)
    return {method.name: partial(_answer, method, matrices, request.seed) for method in chosen}


def recommend(source: Prepared | Spectrum, request: Request | None = None) -> Recommendation:
    """`auto`'s answer, whichever methods the request names."""
    request = request or Request()
    auto = _answer(find("auto"), _matrices(source, request), request.seed)
    if not isinstance(auto.selection, Recommendation):
        raise InputError(f"There is no answer to recommend: auto {auto.refusal}.")
    return auto.selection


def replicate_ranks(batch: Spectrum, request: Request, seeds: Sequence[int]) -> dict[str, IntArray]:
    """Each method's rank in each replicate of a spectrum, and -1 where it has no answer.

    Each replicate has its own seed, or they would all share one Monte Carlo error.
    """
    ranks = {}
    for method in request.chosen(batch.n, batch.p):
        found = None
        if method.batched and not method.random:
            found = _answer(method, _matrices(batch, request), request.seed).selection
        if found is None:  # one replicate without an answer must not cost the others theirs
            each = (_answer(method, _matrices(batch[i], request), s) for i, s in enumerate(seeds))
            ranks[method.name] = np.array([NO_ANSWER if a.rank is None else a.rank for a in each])
        elif found.rank.shape == (len(seeds),):
            ranks[method.name] = found.rank
        else:
            raise InputError(f"{method.name} must return one rank for each replicate")
    return ranks


def _matrices(source: Prepared | Spectrum, request: Request) -> Matrices:
    if not isinstance(source, Prepared):
        large = source if isinstance(source, LargeSpectrum) else None
        source = Prepared(source, np.arange(0), large=large)
    return Matrices(source, request)


def _answer(method: Method, matrices: Matrices, seed: int) -> Answer:
    request = matrices.request
    if (large := matrices.prepared.large) and request.skips_if_large(method.name):
        obstacle = decomposition_obstacle(large.n, large.p)
        slow = f"is slow to find in data this large. They run when named in {option('methods')}"
        why = f"the whole spectrum, which {obstacle or slow}"
        return Answer(
            method.name, method.question, None, f"skipped for want of {why}", skipped=True
        )
    try:
        if method.complete and matrices.prepared.filled:
            raise CannotAnswer("it is not valid on filled cells")
        matrix, options = matrices.read_by(method), request.options_of(method.name)
        # Such a method finds the correlations itself, and may look at the variances too.
        given = matrices.ordinary if method.needs == Needs.CORRELATION else matrix
        selection = method.select(matrices[given], request.max_rank, seed, **options)
    except CannotAnswer as refusal:
        return Answer(method.name, method.question, None, str(refusal))
    return Answer(method.name, method.question, selection, matrix=matrix)
