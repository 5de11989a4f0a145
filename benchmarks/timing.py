"""Clocks, data, and the rows of the result table."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    ratio: str
    target: str = ""
    met: bool = True
    agree: bool = True

    def __str__(self):
        flags = " **missed**" * (not self.met) + " **answers differ**" * (not self.agree)
        return f"| {self.work} | {self.measured} | {self.ratio} | {self.target}{flags} |"


def faster(work, peer, ours, theirs, target, agree=True):
    measured = f"{ours:.3g} s; {peer} {theirs:.3g} s"
    ratio = theirs / ours
    return Row(work, measured, f"{ratio:,.1f}x faster", f"{target}x", ratio >= target, agree)


def within(work, base, ours, theirs, limit=None, unit="s"):
    measured = f"{ours:.3g} {unit}; {base} {theirs:.3g} {unit}"
    met = limit is None or ours / theirs <= limit
    return Row(work, measured, f"{ours / theirs:.2f} times", f"{limit} times" if limit else "", met)


def sample(n, p, factors=5):
    """Clear factors over white noise."""
    rng = np.random.default_rng([n, p])
    x = rng.standard_normal((n, p))
    x += rng.standard_normal((n, factors)) @ rng.normal(0, 0.4, (factors, p))
    return x


def best(call, seconds=2.0, most=7):
    """The shortest wall time of a few calls, and the result."""
    times = []
    while len(times) < most and sum(times) < seconds:
        time.sleep(0.15)  # NumPy's and SciPy's BLAS threads spin for a moment after their work
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


@dataclass(frozen=True)
class Usage:
    """Of a command and its descendants. `peak` is the largest single process, in GB."""

    wall: float
    cpu: float
    peak: float


def usage(*command, cwd=None):
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        raise subprocess.CalledProcessError(status, command)
    return Usage(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1e6)


def fastest(*command, cwd=None, runs=7):
    return min(usage(*command, cwd=cwd).wall for _ in range(runs))
