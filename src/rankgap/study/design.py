"""What a study is once it has been read: tables of cases, each run by some methods."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rankgap.core.streams import digest
from rankgap.pipeline.request import JUDGE_UNITS
from rankgap.simulate.setting import Setting


@dataclass(frozen=True)
class Run:
    """A method with all that decides its answers.

    `scale` and `treatment` (`transform`, `correlation`) are as in `estimate`. `swept` names the
    options in which it differs from the table's other runs of that method.
    """

    method: str
    options: dict[str, Any] = field(default_factory=dict)
    max_rank: int | None = None
    scale: bool | None = False
    treatment: dict[str, str] = field(default_factory=dict)
    swept: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """The method's name, with a digest of whatever is not the default."""
        chosen = [self.options, self.max_rank, self.scale, self.treatment]
        plain = not (self.options or self.max_rank or self.treatment)
        unset = self.scale is (None if self.method in JUDGE_UNITS else False)
        return self.method if plain and unset else f"{self.method}-{digest(chosen)[:8]}"

    @property
    def name(self) -> str:
        """What result files call it, such as "ed" or "kn(alpha=0.01)"."""
        values = ", ".join(f"{option}={self.options[option]}" for option in self.swept)
        return f"{self.method}({values})" if values else self.method


@dataclass(frozen=True)
class Case:
    """One row of a table. `varied` holds what, beside size and lambda_r0, tells it apart."""

    number: int
    law: str
    setting: Setting
    varied: dict[str, Any]

    @property
    def variant(self) -> str:
        return "; ".join(f"{key}={value}" for key, value in self.varied.items() if value != "")

    @property
    def columns(self) -> dict[str, Any]:
        """How result files describe the case."""
        s = self.setting
        sizes = {"n": s.n, "p": s.p, "c": s.p / s.n}
        return {"setting": self.number, "H": self.law, **sizes, "lambda_r0": s.weakest}

    @property
    def values(self) -> dict[str, Any]:
        """Every key in which it may differ from the table's other cases."""
        s = self.setting
        return {"n": s.n, "p": s.p, "lambda_r0": s.weakest} | self.varied


@dataclass(frozen=True)
class Design:
    """One table of a study: cases against methods.

    `runs` pairs each method with its number of replicates. `baseline` is the name of the run that
    the others are compared with.
    """

    study: str
    name: str
    draws: str
    cases: tuple[Case, ...]
    runs: tuple[tuple[Run, int], ...]
    baseline: str

    def cells(self) -> Iterator[tuple[Case, Run, int]]:
        return ((case, run, count) for case in self.cases for run, count in self.runs)

    @cached_property
    def swept(self) -> list[str]:
        """The keys that take several values. Paired n and p count as one, "size"."""
        rows = [case.values for case in self.cases]
        values = {key: {repr(row[key]) for row in rows if row[key] is not None} for key in rows[0]}
        keys = [key for key in values if len(values[key]) > 1]
        sizes = {(row["n"], row["p"]) for row in rows}
        paired = len(sizes) < len(values["n"]) * len(values["p"])
        return ["size", *keys[2:]] if paired else keys

    @property
    def has_theory(self) -> bool:
        """Whether the gap conditions apply to every case."""
        return all(case.setting.has_theory and case.setting.r0 for case in self.cases)
