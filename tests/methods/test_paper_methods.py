"""The rank paper's estimators against slow transcriptions of its equations. l[1] is the largest."""

from math import comb, log, sqrt

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from statsmodels.multivariate.pca import PCA

from rankgap.core.spectrum import RowsSpectrum, Spectrum
from rankgap.methods.registry import find
from samples import factor_data

Q = 9


def eigenvalues(matrix):
    return [None, *np.maximum(np.linalg.eigvalsh(matrix)[::-1], 0)]


def information(x, name):
    (n, p), ell = x.shape, eigenvalues(np.cov(x.T))
    curve = []
    for r in range(Q + 1):
        rest = range(r + 1, p + 1)
        noise = sum(ell[k] for k in rest) / (p - r)
        count = p * r - r * (r + 1) / 2 + r + 1 + p
        if name == "gic":
            count = comb(r, 2) + r + sum(ell[k] ** 2 for k in rest) / (p - r) / noise**2
            for j in range(1, r + 1):
                count += sum(ell[k] * (ell[j] - noise) / (noise * (ell[j] - ell[k])) for k in rest)
        fit = sum(log(ell[j]) for j in range(1, r + 1)) + (p - r) * log(noise)
        curve.append(fit + (log(n) if name == "bic" else 2) / n * count)
    return np.argmin(curve), curve


def bai_ng(x, name, noise=None):
    (n, p), ell = x.shape, eigenvalues(np.cov(x.T))
    m = min(n, p)
    penalty = {
        "1": (n + p) / (n * p) * log(n * p / (n + p)),
        "2": (n + p) / (n * p) * log(m),
        "3": log(m) / m,
    }[name[2]]
    level = {None: sum(ell[Q + 1 :]) / p, "paper": sum(ell[Q + 1 :]) / (p - Q)}.get(noise, noise)
    residual = [sum(ell[r + 1 :]) / p for r in range(Q + 1)]
    if name.startswith("pc"):
        curve = [v + level * r * penalty for r, v in enumerate(residual)]
    else:
        curve = [log(v) + r * penalty for r, v in enumerate(residual)]
    return np.argmin(curve), curve


def act(x, name):
    (n, p), ell = x.shape, eigenvalues(np.corrcoef(x.T))
    curve = []
    for j in range(1, Q + 1):
        z, share = ell[j], (p - j) / (n - 1)
        total = sum(1 / (ell[k] - z) for k in range(j + 1, p + 1))
        m = (total + 1 / (3 * z / 4 + ell[j + 1] / 4 - z)) / (p - j)
        curve.append(-1 / (-(1 - share) / z + share * m))
    return max([0] + [j for j, v in enumerate(curve, 1) if v > 1 + sqrt(p / n)]), curve


def dpa(x, name):
    (n, p), t = x.shape, x.var(axis=0, ddof=1)
    if name == "dpa_thinned" and p > 100:
        t = np.interp(np.arange(1, 101) / 101, (np.arange(p) + 0.5) / p, np.sort(t))
    edge = minimize_scalar(
        lambda spike: spike * (1 + p / n * np.mean(t / (spike - t))),
        bounds=(t.max() + 1e-9, 10 * t.max()),
        options={"xatol": 1e-10},
    ).fun
    return sum(value > edge for value in eigenvalues(np.cov(x.T))[1 : Q + 1]), [edge] * Q


def ed(x, name):
    ell = eigenvalues(np.cov(x.T))

    def one_pass(first, abscissa):
        slope = np.polyfit([(abscissa + i) ** (2 / 3) for i in range(5)], ell[first : first + 5], 1)
        delta = 2 * abs(slope[0])
        return max([0] + [j for j in range(1, Q + 1) if ell[j] - ell[j + 1] >= delta]), [delta] * Q

    if name == "ed_one_pass":
        return one_pass(Q, Q)
    rank = Q
    for _ in range(20):
        rank, delta = one_pass(rank + 1, rank)
    return rank, delta


def ratio(x, name):
    ell = eigenvalues(np.cov(x.T))
    term = {
        "er": lambda j: ell[j],
        "on": lambda j: ell[j] - ell[j + 1],
        "gr": lambda j: log(1 + ell[j] / sum(ell[j + 1 :])),
    }[name]
    curve = [term(j) / term(j + 1) for j in range(1, Q + 1)]
    return np.argmax(curve) + 1, curve


NAIVE = {
    **dict.fromkeys(["aic", "bic", "gic"], information),
    **dict.fromkeys(["pc1", "pc2", "pc3", "ic1", "ic2", "ic3"], bai_ng),
    **dict.fromkeys(["dpa", "dpa_thinned"], dpa),
    **dict.fromkeys(["ed", "ed_one_pass"], ed),
    **dict.fromkeys(["er", "gr", "on"], ratio),
    "act": act,
}


def samples(n, p):
    units = np.linspace(0.7, 1.3, p)
    return [factor_data(n, p, 3, strength=s, seed=s) * units for s in (0, 2, 6, 40)]


@pytest.mark.parametrize("shape", [(90, 30), (30, 120)])
@pytest.mark.parametrize("name", NAIVE)
def test_matches_its_equation_alone_and_in_a_batch(name, shape):
    data = samples(*shape)
    spectra = [RowsSpectrum.of(x) for x in data]
    batch = Spectrum(
        np.array([s.values for s in spectra]),
        *shape,
        variances=np.array([s.variances for s in spectra]),
        correlation=np.array([s.correlation.values for s in spectra]),
    )
    together = find(name).select(batch, Q).rank
    for x, spectrum, batched in zip(data, spectra, together, strict=True):
        rank, evidence = NAIVE[name](x, name)
        answer = find(name).select(spectrum, Q)
        assert answer.rank == batched == rank
        found = answer.threshold if NAIVE[name] in (dpa, ed) else answer.curve
        np.testing.assert_allclose(found, evidence, rtol=1e-7)


@pytest.mark.parametrize("noise", ["paper", 0.5])
def test_pc_takes_other_noise_levels(noise):
    x = samples(90, 30)[2]
    answer = find("pc2").select(RowsSpectrum.of(x), Q, noise=noise)
    np.testing.assert_allclose(answer.curve, bai_ng(x, "pc2", noise)[1])


@pytest.mark.parametrize("shape", [(90, 30), (30, 120)])
def test_ic_criteria_match_statsmodels(shape):
    for x in samples(*shape):
        theirs = np.asarray(PCA(x, ncomp=Q, standardize=False).ic)
        for column, name in enumerate(["ic1", "ic2", "ic3"]):
            ours = find(name).select(RowsSpectrum.of(x), Q).curve
            np.testing.assert_allclose(np.diff(ours), np.diff(theirs[:, column]), atol=1e-10)


def test_gic_excludes_a_rank_that_splits_a_tie():
    curve = find("gic").select(Spectrum(np.array([9.0, 9, 2, 1.5, 1, 0.8]), 50, 6), 3).curve
    assert list(np.isinf(curve)) == [False, True, False, False]


@pytest.mark.parametrize("name", ["er", "gr", "on"])
def test_the_mock_eigenvalue_lets_a_ratio_answer_0(name):
    spectrum = RowsSpectrum.of(factor_data(strength=0))
    assert find(name).select(spectrum).rank >= 1
    assert find(name).select(spectrum, mock=True).rank == 0


def test_ed_reports_a_cycle():
    rng = np.random.default_rng(0)
    spectra = (Spectrum(np.sort(rng.exponential(size=20))[::-1], 100, 20) for _ in range(300))
    assert any("cycle" in " ".join(map(str, find("ed").select(s).notes)) for s in spectra)
