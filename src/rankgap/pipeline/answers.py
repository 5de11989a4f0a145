"""Running the methods."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rankgap.core.arrays import IntArray
from rankgap.core.selection import Selection
from rankgap.core.spectrum import Spectrum
from rankgap.errors import CannotAnswer, InputError
from rankgap.methods.auto import Recommendation
from rankgap.methods.registry import Method, find
from rankgap.pipeline.request import Request
from rankgap.pipeline.scale import is_scaled, standardised
from rankgap.prepare.prepared import Prepared

NO_ANSWER = -1


@dataclass(frozen=True)
class Answer:
    """One method's evidence, or the reason why it has none."""

    method: str
    question: str
    selection: Selection | None
    refusal: str | None = None

    @property
    def rank(self) -> int | None:
        return None if self.selection is None else int(self.selection.rank)

    @property
    def at_bound(self) -> bool:
        return self.selection is not None and self.rank == self.selection.bound


def answer(
    source: Prepared | Spectrum, request: Request, progress: Callable[[str], object] | None = None
) -> dict[str, Answer]:
    """Each requested method's answer, by its name."""
    prepared, answers = _as_prepared(source), {}
    for method in request.chosen(prepared.spectrum.n, prepared.spectrum.p):
        if progress:
            progress(f"running {method.name}")
        answers[method.name] = _answer(method, prepared, request, request.seed)
    return answers


def recommend(source: Prepared | Spectrum, request: Request | None = None) -> Recommendation:
    """`auto`'s answer, whichever methods the request names."""
    request = request or Request()
    auto = _answer(find("auto"), _as_prepared(source), request, request.seed)
    if not isinstance(auto.selection, Recommendation):
        raise InputError(f"There is no answer to recommend: auto {auto.refusal}.")
    return auto.selection


def replicate_ranks(
    replicates: Spectrum | Iterable[Prepared | Spectrum], request: Request, seeds: Sequence[int]
) -> dict[str, IntArray]:
    """Each method's rank in each replicate, and -1 where it has no answer.

    `replicates` is one spectrum with a replicate axis, or yields them one at a time. Each has its
    own seed, or they would all share one Monte Carlo error.
    """
    together: dict[str, IntArray] = {}
    if isinstance(batch := replicates, Spectrum):
        for method in request.chosen(batch.n, batch.p):
            if method.batched and not method.random:
                # After a refusal it is asked one by one, so that only some replicates lose theirs.
                found = _answer(method, _as_prepared(batch), request, request.seed).selection
                if found is not None:
                    if found.rank.shape != (len(seeds),):
                        raise InputError(f"{method.name} must return one rank for each replicate")
                    together[method.name] = found.rank
        if len(together) == len(request.chosen(batch.n, batch.p)):
            return together
        sources: Iterable[Prepared | Spectrum] = (batch[i] for i in range(len(seeds)))
    else:
        sources = batch
    apart: dict[str, IntArray] = {}
    for index, (source, seed) in enumerate(zip(sources, seeds, strict=True)):
        prepared = _as_prepared(source)
        for method in request.chosen(prepared.spectrum.n, prepared.spectrum.p):
            if method.name not in together:
                rank = _answer(method, prepared, request, seed).rank
                ranks = apart.setdefault(method.name, np.full(len(seeds), NO_ANSWER))
                ranks[index] = NO_ANSWER if rank is None else rank
    return together | apart


def _as_prepared(source: Prepared | Spectrum) -> Prepared:
    return source if isinstance(source, Prepared) else Prepared(source, np.arange(0))


def _answer(method: Method, prepared: Prepared, request: Request, seed: int) -> Answer:
    spectrum = prepared.spectrum
    if is_scaled(spectrum, request):
        spectrum = standardised(spectrum)
    try:
        if method.complete and prepared.filled:
            raise CannotAnswer("it is not valid on filled cells")
        options = request.options_of(method.name)
        selection = method.select(spectrum, request.max_rank, seed, **options)
    except CannotAnswer as refusal:
        return Answer(method.name, method.question, None, str(refusal))
    return Answer(method.name, method.question, selection)
