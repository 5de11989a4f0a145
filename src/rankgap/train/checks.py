"""How a network fares on fresh draws, and whether it still fits the code that feeds it."""

import numpy as np

from rankgap.auto.features import Evidence, features
from rankgap.auto.network import Weights, probabilities
from rankgap.auto.recommend import summarise
from rankgap.auto.tame import tame
from rankgap.core.arrays import Array
from rankgap.core.spectrum import CovarianceSpectrum, RowsSpectrum, Spectrum
from rankgap.study.monte_carlo import mean, share
from rankgap.train.examples import Examples


def scores(members: list[Weights], examples: Examples) -> dict[str, float]:
    """How often the answer is the true rank and the range holds it, and the range's width."""
    found = []
    for index, length in enumerate(examples.lengths):
        rank, ends = summarise(
            probabilities(members, examples.padded(np.array([index]), length)[0][0])
        )
        found.append((rank, *ends))
    (rank, low, high), truth = np.transpose(found), examples.ranks
    rates = {
        "accuracy": share(rank == truth),
        "coverage": share((low <= truth) & (truth <= high)),
        "width": mean(high - low + 1),
    }
    return {
        name + suffix: round(value, 4)
        for name, rate in rates.items()
        for suffix, value in zip(("", "_error"), rate, strict=True)
    }


def probe() -> Array:
    """The mean of each feature on some fixed data sets. The weights keep a copy to compare with."""
    rng = np.random.default_rng(0)

    def rows(n: int, p: int) -> Array:
        return rng.normal(size=(n, 3)) @ rng.normal(size=(3, p)) + rng.standard_t(5, (n, p))

    wild, cornered = rows(120, 30) * rng.lognormal(size=(120, 1)), rng.normal(size=(300, 60))
    wild[0, 0], cornered[:, :6] = 1e3, 2 * rows(300, 6)
    counts = rng.poisson(np.exp(1 + rows(80, 50).clip(-6, 6) / 2)).astype(float)
    tables = (rows(200, 16), rows(30, 400), np.round(rows(400, 12) / 2), wild, cornered, counts)
    spectra = [RowsSpectrum.of(table) for table in tables]
    evidence = [Evidence.of(tame(spectrum)) for spectrum in spectra]
    evidence += [
        Evidence.of(tame(CovarianceSpectrum(spectra[0].covariance, 200))),
        Evidence(spectra[1]),
        Evidence(Spectrum(spectra[1].values[:15], 30, 400)),
    ]
    return np.array([features(own).mean(axis=0) for own in evidence])
