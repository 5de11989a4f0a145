"""Any kind of scores, times any kind of loadings, over any kind of noise."""

import numpy as np

from rankgap.core.arrays import Array
from rankgap.core.checks import one_of
from rankgap.simulate.entries import entry_sampler
from rankgap.simulate.ingredients import (
    Rng,
    answers,
    autoregress,
    band,
    bell,
    falling,
    memberships,
    moving_sum,
    sample_eigenvalues,
)
from rankgap.simulate.registry import generator

KINDS = {
    "scores": ("normal", "groups", "skewed", "uniform", "heavy", "persistent"),
    "pattern": ("dense", "sparse", "positive", "clusters", "smooth", "corner"),
    "variances": ("equal", "beta", "capped", "uniform", "two", "lognormal"),
    "links": ("none", "rotated", "chain", "band", "blocks", "smooth"),
}
MINOR_COMPONENTS = 40


def _check(*, entries: str, **keys: str) -> None:
    entry_sampler(entries)
    for key, known in KINDS.items():
        one_of(key, keys[key], known)


@generator("composite", check=_check)
def composite(
    rng: Rng,
    *,
    n: int,
    p: int,
    r0: int,
    margin: float = 2.0,
    spread: float = 0.0,
    ratio: float = 1.0,
    dominant: float = 1.0,
    scores: str = "normal",
    pattern: str = "dense",
    entries: str = "normal",
    variances: str = "equal",
    links: str = "none",
    serial: float = 0.0,
    uneven_rows: float = 0.0,
    minor: float = 0.0,
    decay: float = 1.0,
    bend: float = 0.0,
    categories: int = 0,
) -> Array:
    """Factors whose weakest eigenvalue is expected at `margin` times the top of the noise.

    The others are up to exp(`spread`) times as strong, or rise by `ratio` in turn, and the first
    is `dominant` times stronger still. `scores`, `pattern` (of the loadings), `variances` (of the
    noise) and `links` (between its columns) each name a kind, whose details are random. The noise
    has lag-1 correlation `serial`, and its rows have log spread `uneven_rows`. Minor components
    start at `minor` times the weakest factor, and fall as a power `decay`. Last, columns may be
    skewed as exp(`bend` x), or cut into `categories`.
    """
    noise = autoregress(_noise(rng, n, p, entries, variances, links), serial)
    rows = noise * rng.lognormal(0, uneven_rows, (n, 1))
    if r0:
        weakest = _strength(sample_eigenvalues(rows), n, p, margin)
        steps = rng.uniform(0, spread, r0) + np.log(ratio) * np.minimum(np.arange(r0), 8)
        strengths = weakest * np.exp(np.sort(steps - steps.min())[::-1])
        strengths[0] *= dominant
        factors, loadings = _scores(rng, n, r0, scores), _loadings(rng, p, r0, pattern)
        factors = factors - factors.mean(axis=0)
        if 4 * r0 > n or scores != "normal":  # or else the weakest would be far weaker than asked
            factors = np.linalg.qr(factors)[0] * np.sqrt(n)
        rows += factors * np.sqrt(strengths) @ np.linalg.qr(loadings)[0].T
        if minor:
            rows += _minor(rng, factors, p, minor * weakest * falling(rng, MINOR_COMPONENTS, decay))
    if bend or categories:
        rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    if categories:
        return answers(rows + rng.uniform(-1, 1, p), categories)
    return np.exp(bend * np.minimum(rows, 8)) if bend else rows


def _minor(rng: Rng, factors: Array, p: int, variances: Array) -> Array:
    """Components that are like the major ones, or local, or that live where a factor is high."""
    (n, r0), count, kind = factors.shape, len(variances), rng.integers(3)
    scores = _scores(rng, n, count, "heavy" if kind else "normal")
    if kind == 2:
        along = factors @ rng.standard_normal((r0, count))
        scores = np.where(rng.random(count) < 0.2, along**2, scores * (along > np.median(along, 0)))
        scores -= scores.mean(axis=0)
        scores -= factors @ np.linalg.lstsq(factors, scores)[0]
        scores /= scores.std(axis=0) + 1e-3
    loadings = _loadings(rng, p, count, "sparse" if kind else "dense")
    return scores * np.sqrt(variances) @ (loadings / np.linalg.norm(loadings, axis=0)).T


def _strength(noise: Array, n: int, p: int, margin: float) -> float:
    """The variance that puts a factor at z = margin l_1: 1 / (z m(z) m'(z)).

    m and m' are the noise's Stieltjes transforms along the columns and along the rows.
    """
    z = margin * noise[0]
    total, rest = np.sum(1 / (z - noise[1:])), len(noise) - 1
    return float(n * p / (z * (total + (p - rest) / z) * (total + (n - rest) / z)))


def _scores(rng: Rng, n: int, r0: int, kind: str) -> Array:
    match kind:
        case "groups":
            members = np.eye(r0 + 1)[memberships(rng, n, r0 + 1, 0.5, fewest=4)]
            return members @ rng.standard_normal((r0 + 1, r0))
        case "skewed":
            return rng.gamma(rng.uniform(0.5, 3), size=(n, r0))
        case "uniform":
            return rng.random((n, r0))
        case "heavy":
            return rng.standard_t(5, (n, r0)) * np.sqrt(3 / 5)
    persistence = rng.uniform(0.5, 0.98) * (kind == "persistent")
    return autoregress(rng.standard_normal((n, r0)), persistence)


def _loadings(rng: Rng, p: int, r0: int, kind: str) -> Array:
    dense = rng.standard_normal((p, r0))
    match kind:
        case "sparse":
            share = min(rng.uniform(0.05, 0.4) + 4 / p, 1)
            return dense * np.where(rng.random((p, r0)) < share, 1, 0.01)
        case "positive":
            return dense**2 if rng.random() < 0.5 else 1 + dense / 2
        case "clusters":
            return np.eye(r0)[memberships(rng, p, r0, 0.3, fewest=3)] * (1 + dense / 4)
        case "smooth":
            return np.cos(np.pi * np.outer((np.arange(p) + 0.5) / p, np.arange(r0)))
        case "corner":
            return dense * (np.arange(p) < r0 * rng.uniform(1.8, 8))[:, None]
    return dense


def _noise(rng: Rng, n: int, p: int, entries: str, variances: str, links: str) -> Array:
    noise = entry_sampler(entries)(rng, (n, p))
    match links:
        case "chain":
            noise = autoregress(noise.T.copy(), rng.uniform(0.1, 0.8)).T
        case "band":
            neighbours = int(rng.integers(1, np.clip(p // 6, 2, 13)))
            noise = moving_sum(rng, n, p, band(np.exp(rng.uniform(-3, -0.5)), neighbours))
        case "blocks":
            size, share = rng.integers(2, np.clip(p // 12, 3, 11)), rng.uniform(0.1, 0.7)
            own = rng.standard_normal((n, p))[:, np.arange(p) // size]
            noise = np.sqrt(1 - share) * noise + np.sqrt(share) * own
        case "smooth":
            noise = moving_sum(rng, n, p, bell(rng.uniform(0.4, 1.2))) + 0.05 * noise
    noise = noise * np.sqrt(_variances(rng, p, variances))
    for _ in range(2 * (links == "rotated")):  # as good as a uniform rotation, and far quicker
        waves = np.fft.fft(noise[:, rng.permutation(p)] * rng.choice([-1, 1], p), norm="ortho")
        noise = waves.real + waves.imag
    return noise


def _variances(rng: Rng, p: int, kind: str) -> Array:
    match kind:
        case "beta":
            return rng.beta(rng.uniform(1.5, 12), rng.uniform(1.5, 12), p)
        case "capped":
            return np.minimum(rng.exponential(rng.uniform(0.3, 1.2), p), 1) + 1e-3
        case "uniform":
            return rng.uniform(rng.uniform(0.05, 0.8), 1, p)
        case "two":
            return np.where(rng.random(p) < rng.uniform(0.2, 0.8), 1, rng.uniform(0.2, 0.8))
        case "lognormal":
            return rng.lognormal(0, rng.uniform(0.1, 0.7), p)
    return np.ones(p)
