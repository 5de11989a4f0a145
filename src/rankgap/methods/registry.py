"""The `method` decorator, and what every estimator gets from being registered."""

import inspect
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from rankgap.core.selection import Selection
from rankgap.core.spectrum import Needs, Spectrum
from rankgap.errors import CannotAnswer, InputError

Estimator = TypeVar("Estimator", bound=Callable[..., Any])

QUESTIONS = {
    "recommended": "How many factors are there?",
    "criterion": "Which rank minimises an information criterion?",
    "gap": "Where is the gap in the spectrum?",
    "detectable": "How many components stand above the noise?",
    "common": "How many common factors do the variables share?",
    "denoising": "How many components help to denoise the matrix?",
}


def default_max_rank(n: int, p: int) -> int:
    """The paper's search bound, q = floor(2 sqrt(min(n, p)))."""
    return math.isqrt(4 * min(n, p))


@dataclass(frozen=True)
class Method:
    """A registered estimator. The fields are the keyword arguments of `method`.

    Attributes
    ----------
    needs
        How much of the data it must have, as `Needs`.
    prefers
        How much it reads when that is on offer, if this is more than it needs.
    question
        "detectable", "criterion", "gap", "common", "denoising" or "recommended". Methods that
        answer different questions are never pooled.
    assumes, good_for
        One short phrase each, for `rankgap methods`.
    white_noise
        Whether it assumes that the noise is uncorrelated and equal in all columns.
    equal_noise
        Whether its model has one noise level for all columns. It then reads the columns' own
        units where the noise is more nearly equal in those. By default, as `white_noise`.
    polychoric
        Whether it is valid on polychoric correlations, whose sampling error is not Pearson's. By
        default it is if it looks for a gap, or for common factors in the matrix without a test.
    even_factors
        Whether one dominant factor makes it miss the others.
    complete
        Whether filled-in cells would make its answer invalid.
    spare
        How many non-zero eigenvalues it needs beyond the largest rank that it tries.
    searches
        Whether it needs a search bound. If not, only a bound that the user sets applies.
    batched
        Whether it takes a replicate axis. If not, it is called once for each replicate.
    returns_zero
        Whether 0 is among its possible answers.
    default
        Whether `estimate` runs it unasked, or a function of (n, p) that says so.
    """

    name: str
    function: Callable[..., Any]
    needs: Needs = Needs.EIGENVALUES
    prefers: Needs = Needs.LEADING
    question: str = "detectable"
    assumes: str = ""
    good_for: str = ""
    white_noise: bool = False
    equal_noise: bool | None = None
    polychoric: bool | None = None
    even_factors: bool = False
    complete: bool = False
    spare: int = 1
    searches: bool = True
    batched: bool = False
    returns_zero: bool = True
    default: bool | Callable[[int, int], bool] = False

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def options(self) -> list[str]:
        """Its keyword options, apart from `seed`, which `select` fills in."""
        return [name for name in self._keywords if name != "seed"]

    @property
    def reads(self) -> Needs:
        """All that it uses when everything is on offer."""
        return self.needs | self.prefers

    @property
    def wants_equal_noise(self) -> bool:
        return self.white_noise if self.equal_noise is None else self.equal_noise

    @property
    def valid_on_polychoric(self) -> bool:
        if self.polychoric is not None:
            return self.polychoric
        common = self.question == "common" and self.reads & ~Needs.LEADING == Needs.COVARIANCE
        return self.question == "gap" or common

    @property
    def random(self) -> bool:
        return "seed" in self._keywords

    @cached_property
    def _keywords(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)[2:]

    def check_options(self, options: dict[str, Any]) -> None:
        for option in options:
            if option not in self.options:
                known = ", ".join(self.options) or "none"
                raise InputError(f"{self.name} has no option {option!r}; its options are: {known}")

    def select(
        self, spectrum: Spectrum, max_rank: int | None = None, seed: int = 0, **options: Any
    ) -> Selection:
        """Run the estimator, or raise `CannotAnswer` with the reason."""
        if self.needs not in spectrum.offers:
            raise CannotAnswer(f"needs {self.needs}, which this input does not hold")
        if self.random:
            options["seed"] = seed
        read = spectrum.correlation if self.needs == Needs.CORRELATION else spectrum
        room = read.nonzero - self.spare
        if room < 1:
            raise CannotAnswer(
                f"needs {self.spare + 1} non-zero eigenvalues, and has {read.nonzero}"
            )
        if max_rank is None:
            max_rank = default_max_rank(spectrum.n, spectrum.p) if self.searches else room
        bound = min(max_rank, room)
        answer = self.function(spectrum, bound, **options)
        if not isinstance(answer, Selection):
            answer = Selection(answer)
        rank = np.asarray(answer.rank)
        if rank.dtype.kind not in "iuf" or not np.all(
            (rank == rank.round()) & (rank >= 0) & (rank <= spectrum.m)
        ):
            raise InputError(
                f"{self.name} returned {answer.rank!r}, not a whole number from 0 to min(n, p)"
            )
        return replace(
            answer,
            rank=rank.astype(int),
            bound=bound if answer.bound is None else answer.bound,
        )


METHODS: dict[str, Method] = {}


def method(name: str, **fields: Any) -> Callable[[Estimator], Estimator]:
    """Register `function(spectrum, max_rank, **options)`, which returns a `Selection` or a rank.

    Parameters
    ----------
    name : str
        Lower-case letters, digits and underscores.
    **fields
        The attributes of `Method`, such as `needs`, `question`, `batched` and `default`.

    Returns
    -------
    callable
        A decorator, which leaves the function as it is.

    Examples
    --------
    >>> import rankgap
    >>> @rankgap.method("above_the_mean")
    ... def above_the_mean(spectrum, max_rank):
    ...     return (spectrum.leading(max_rank) > spectrum.values.mean()).sum()
    >>> values = [9, 5, 1.1, 1, 0.9, 0.8]
    >>> rankgap.estimate(eigenvalues=values, n=200, p=6, methods="above_the_mean").ranks
    {'above_the_mean': 2}
    >>> _ = rankgap.methods.registry.METHODS.pop("above_the_mean")
    """

    def register(function: Estimator) -> Estimator:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise InputError(f"method name {name!r} must be lower-case letters, digits and _")
        if name in METHODS and METHODS[name].function.__module__ != function.__module__:
            raise InputError(f"a method named {name!r} exists already; choose another name")
        if fields.get("question", "detectable") not in QUESTIONS:
            raise InputError(f"the question of {name!r} must be one of: {', '.join(QUESTIONS)}")
        if not all(isinstance(fields.get(key, Needs.ROWS), Needs) for key in ("needs", "prefers")):
            raise InputError(f"what {name!r} needs must be a member of Needs, such as Needs.ROWS")
        METHODS[name] = Method(name, function, **fields)
        return function

    return register


def find(name: str) -> Method:
    """The method of that name, in any letter case."""
    if str(name).lower() not in METHODS:
        raise InputError(f"unknown method {name!r}; choose from: {', '.join(METHODS)}")
    return METHODS[name.lower()]


def in_order(methods: Iterable[Method]) -> list[Method]:
    """Grouped by the question that they answer."""
    return sorted(methods, key=lambda method: (list(QUESTIONS).index(method.question), method.name))
