"""What a study is once the config has been read: tables of cases, each run by some methods."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rankgap.core.streams import digest
from rankgap.simulate.setting import Setting
from rankgap.study.lrt_draws import Cell


@dataclass(frozen=True)
class Run:
    """A method with all that decides its answers."""

    method: str
    options: dict[str, Any] = field(default_factory=dict)
    max_rank: int | None = None
    scale: bool = False

    def options_for(self, noise_mean: Callable[[], float]) -> dict[str, Any]:
        return {k: noise_mean() if v == "true_mean" else v for k, v in self.options.items()}

    @cached_property
    def label(self) -> str:
        """The method's name, with a digest of whatever is not the default."""
        chosen = [self.options, self.max_rank, self.scale]
        return f"{self.method}-{digest(chosen)[:6]}" if any(chosen) else self.method


@dataclass(frozen=True)
class Case:
    """One row of a table. `varied` holds what, beside size and lambda_r0, tells it apart."""

    number: int
    law: str
    setting: Setting
    varied: dict[str, Any]

    @property
    def variant(self) -> str:
        return "; ".join(f"{key}={value}" for key, value in self.varied.items())

    @property
    def columns(self) -> dict[str, Any]:
        """How result files describe the case."""
        s = self.setting
        sizes = {"n": s.n, "p": s.p, "c": s.p / s.n}
        return {"setting": self.number, "H": self.law, **sizes, "lambda_r0": s.weakest}


@dataclass(frozen=True)
class Table:
    """Cases against methods. `runs` pairs each method with its number of replicates."""

    study: str
    name: str
    caption: str
    draws: str
    cases: tuple[Case, ...]
    runs: tuple[tuple[Run, int], ...]
    gap_table: str | None
    gap_figure: str | None

    @property
    def has_curves(self) -> bool:
        """Whether accuracy can be drawn against lambda_r0."""
        along = {case.setting.lambda_r0 for case in self.cases}
        return len(along) > 1 and all(case.setting.r0 for case in self.cases)


@dataclass(frozen=True)
class Point:
    """One cell of a likelihood-ratio table, and the files that hold its statistics."""

    epsilon: float | None
    cell: Cell
    files: list[str]

    def load(self) -> np.ndarray:
        return np.concatenate([np.load(file) for file in self.files])
