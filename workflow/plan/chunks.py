"""Cutting replicates into chunks by cost, and the resources that a chunk asks for."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rankgap.simulate.setting import Setting

BASE_MB = 600  # Snakemake and a worker, with their imports
START_SECONDS = 55


@dataclass(frozen=True)
class Cost:
    """Rough seconds on one core for each replicate, and the numbers held at once or kept."""

    seconds: float
    held: float
    kept: float

    @classmethod
    def of(cls, setting: Setting, *, rows: bool, passes: int = 1) -> "Cost":
        """`passes` is how many decompositions the work on each replicate is worth."""
        n, p = setting.n, setting.p
        m = min(n, p)
        if not rows and setting.noise.white:
            return cls(passes * (1e-3 + 1e-8 * m * m * (1 + setting.r0)), 10 * m, m)
        seconds, held = 1e-3 + 1e-10 * m**3 + (2e-8 + 5e-11 * m) * n * p, 4 * (n * p + m * m)
        if (
            rows
            and setting.model == "spiked"
            and ("literal" in setting.keys or not setting.noise.white)
        ):
            seconds, held = seconds + 2e-10 * p**3, held + 4 * p * p
        return cls(passes * seconds, held, 2 * m + p * rows)


def resources(cost_of: Callable[[Any], Cost]) -> dict[str, Any]:
    """A rule's memory and minutes, which follow from its cost and double on each retry.

    Jobs that are submitted together get the sum of their minutes.
    """

    def mem_mb(wildcards: Any, attempt: int) -> int:
        cost, count = cost_of(wildcards), len(span(wildcards.chunk))
        return math.ceil(BASE_MB + 8e-6 * (cost.held + 4 * count * cost.kept)) * 2 ** (attempt - 1)

    def runtime(wildcards: Any, attempt: int) -> int:
        seconds = cost_of(wildcards).seconds * len(span(wildcards.chunk))
        return math.ceil((START_SECONDS + 4 * seconds) / 60) * 2 ** (attempt - 1)

    return {"mem_mb": mem_mb, "runtime": runtime}


def work_folder(seed: int) -> str:
    """Each seed keeps its own draws, so that runs with different seeds do not undo each other."""
    return f"results/work/seed{seed}"


def span(chunk: str) -> range:
    """The replicates in a chunk such as "0-500"."""
    start, stop = chunk.split("-")
    return range(int(start), int(stop))


def cover(folder: Path, replicates: int, cost: Cost, seconds: float) -> list[str]:
    """Chunks that hold the first `replicates`, each of about `seconds`, reusing those in `folder`.

    Every replicate has its own random stream, so the cut never changes a result.
    """
    size = max(1, int(seconds / cost.seconds))
    longest: dict[int, int] = {}
    for file in folder.glob("[0-9]*-[0-9]*.np[yz]"):
        drawn = span(file.stem)
        if longest.get(drawn.start, 0) < drawn.stop <= replicates:
            longest[drawn.start] = drawn.stop
    chunks, start = [], 0
    while start < replicates:
        stop = longest.get(start, min(start + size, replicates))
        chunks.append(f"{start}-{stop}")
        start = stop
    return chunks
