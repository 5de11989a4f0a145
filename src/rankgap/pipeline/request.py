"""What a caller asks for, checked once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rankgap.core.checks import one_of, whole_number
from rankgap.errors import InputError
from rankgap.methods.registry import METHODS, Method, find, in_order
from rankgap.prepare.codes import KEEP

TRANSFORMS = ("auto", "none", "diff", "logdiff", "log")
JUDGE_UNITS = ("auto", "edge")  # these rescale for themselves, and take `scale` as `units`
CORRELATIONS = ("pearson", "polychoric")


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """The keywords of `rankgap.estimate` that say how to treat the data, and what to run.

    With `follows_count`, as for a solution, the data go on the log scale if `auto` counts there.
    """

    methods: str | Iterable[str] | None = None
    max_rank: int | None = None
    scale: bool | None = None
    options: Mapping[str, Mapping[str, Any]] | None = None
    seed: int = 0
    covariates: Any = None
    missing: Any = ()
    columns: Any = None
    transform: str = "auto"
    correlation: str = "pearson"
    follows_count: bool = False

    def __post_init__(self) -> None:
        if self.scale not in (None, True, False):
            raise InputError(f"scale is {self.scale!r}; give True or False, or leave it out.")
        one_of("transform", self.transform, TRANSFORMS)
        one_of("correlation", self.correlation, CORRELATIONS)
        bound = self.max_rank
        vars(self).update(
            missing=_as_tuple(self.missing),
            columns=list(self.columns) if isinstance(self.columns, Iterator) else self.columns,
            covariates=None if _is_empty(self.covariates) else self.covariates,
            seed=whole_number("seed", self.seed, 0),
            max_rank=None if bound is None else whole_number("max_rank", bound, 1),
            options=_checked_options(self.options or {}),
            methods=None if self.methods is None else _checked_names(self.methods),
        )

    @property
    def keeps_numbers(self) -> bool:
        """Whether no number is to be taken for a missing-value code unless it was declared."""
        return KEEP in self.missing

    @property
    def declared_codes(self) -> tuple[Any, ...]:
        return tuple(code for code in self.missing if code != KEEP)

    @property
    def chosen_columns(self) -> Any:
        """None if all are wanted. "*" says so too, and that none is to be set aside."""
        return None if [str(x) for x in _as_tuple(self.columns)] == ["*"] else self.columns

    @property
    def names_others(self) -> bool:
        """Whether a method is asked for that cannot do with large data's leading components."""
        named = (self.options or {}) if self.methods is None else self.methods
        return any(name not in JUDGE_UNITS for name in named)

    def skips_if_large(self, name: str) -> bool:
        """Whether a method runs only by default, and needs all the eigenvalues to do so."""
        return self.methods is None and name not in (*JUDGE_UNITS, *(self.options or {}))

    def options_of(self, name: str) -> dict[str, Any]:
        """One method's options."""
        given = dict((self.options or {}).get(name, {}))
        units = "judge" if self.scale is None else "ignore" if self.scale else "keep"
        return {"units": units} | given if name in JUDGE_UNITS else given

    def chosen(self, n: int, p: int) -> list[Method]:
        """The methods that were named; else the cheap ones, and any that have options."""
        if self.methods is not None:
            return [find(name) for name in self.methods]
        return in_order(
            method
            for method in METHODS.values()
            if method.name in (self.options or {})
            or (method.default(n, p) if callable(method.default) else method.default)
        )


def _as_tuple(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return (given,) if isinstance(given, str) or not isinstance(given, Iterable) else tuple(given)


def _is_empty(given: Any) -> bool:
    return isinstance(given, list | tuple) and not given


def _checked_names(methods: Any) -> tuple[str, ...]:
    names = dict.fromkeys(str(name).lower() for name in _as_tuple(methods))
    if not names:
        raise InputError("The list of methods is empty; name some, or leave it out.")
    found = [find(name) for name in names if name != "all"]
    return tuple(m.name for m in (in_order(METHODS.values()) if "all" in names else found))


def _checked_options(options: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(options, Mapping) or not all(
        isinstance(given, Mapping) for given in options.values()
    ):
        raise InputError('Options go under a method, as in {"pc1": {"noise": 0.5}}.')
    for name, given in options.items():
        find(name).check_options(dict(given))
    return {find(name).name: dict(given) for name, given in options.items()}
