"""Drawing the rows of a setting."""

import numpy as np
from scipy.special import ndtri

from rankgap.core.arrays import Array
from rankgap.core.streams import stream
from rankgap.errors import InputError
from rankgap.simulate.entries import entry_sampler
from rankgap.simulate.setting import Setting

Rng = np.random.Generator


def draw_rows(setting: Setting, seed: int, replicate: int) -> Array:
    """One n x p data set, with NaN in its missing cells."""
    rng = stream(seed, setting.key, replicate)
    model = {"spiked": _spiked, "factor": _factor, "survey": _survey, "counts": _counts}
    for _ in range(100):
        data = _with_flaws(model[setting.model](setting, rng), setting, rng)
        # Discrete or holed data can hold a constant column, which would change p.
        if setting.plain or np.all(np.fmax.reduce(data) > np.fmin.reduce(data)):
            return data
    raise InputError("this setting keeps drawing constant columns; raise n or mean_count")


def _haar(size: int, columns: int, rng: Rng) -> Array:
    """The first columns of a uniformly random orthogonal matrix."""
    q, r = np.linalg.qr(rng.standard_normal((size, columns)))
    return q * np.sign(r.diagonal())


def _rotation(setting: Setting, columns: int, rng: Rng) -> Array:
    """The first columns of the block-diagonal Gamma. The last block takes the remainder."""
    p, size = setting.p, setting.p // setting.blocks
    gamma = np.zeros((p, columns))
    for start in range(0, min(columns, size * setting.blocks), size):
        stop = p if start == size * (setting.blocks - 1) else start + size
        gamma[start:stop, start:stop] = _haar(stop - start, min(stop, columns) - start, rng)
    return gamma


def _spiked(setting: Setting, rng: Rng) -> Array:
    """The paper's Steps 1-3: x = Sigma^(1/2) z, with the symmetric root of Gamma Lambda Gamma'."""
    spikes = setting.draw_spikes(rng)
    z = entry_sampler(setting.entries)(rng, (setting.n, setting.p))
    if setting.noise.white and not setting.literal:
        # Over white noise the root differs from a multiple of I only on the spikes' own frame.
        frame, sigma = _rotation(setting, setting.r0, rng), np.sqrt(setting.noise.top)
        z += (z @ frame * (np.sqrt(spikes) / sigma - 1)) @ frame.T
        z *= sigma
        return z
    root = np.sqrt(np.append(spikes, setting.noise.sample(setting.p - setting.r0, rng)))
    gamma = _rotation(setting, setting.p, rng)
    # Normal entries keep their law under Gamma, which saves one product.
    return ((z if setting.entries == "normal" else z @ gamma) * root) @ gamma.T


def _autoregress(z: Array, rho: float) -> Array:
    """A stationary AR(1) process of unit variance down each column, from innovations z."""
    for i in range(1, len(z) if rho else 0):
        z[i] = rho * z[i - 1] + np.sqrt(1 - rho**2) * z[i]
    return z


def _factor(setting: Setting, rng: Rng) -> Array:
    """Factors whose variances are the spikes, over noise whose column variances follow H."""
    n, p, entries = setting.n, setting.p, entry_sampler(setting.entries)
    noise = _autoregress(entries(rng, (p, n)), setting.column_correlation).T
    noise = _autoregress(noise.copy(), setting.row_correlation)
    factors = _autoregress(entries(rng, (n, setting.r0)), setting.row_correlation)
    signal = factors * np.sqrt(setting.draw_spikes(rng)) @ _haar(p, setting.r0, rng).T
    return signal + noise * np.sqrt(setting.noise.sample(p, rng))


def _survey(setting: Setting, rng: Rng) -> Array:
    """Ordered-category items, each loading on one of r0 equally correlated factors."""
    n, p, r0, rho = setting.n, setting.p, setting.r0, setting.factor_correlation
    latent = rng.standard_normal((n, p))
    if r0:
        general, own = rng.standard_normal((n, 1)), rng.standard_normal((n, r0))
        factors = np.sqrt(rho) * general + np.sqrt(1 - rho) * own
        loadings = rng.uniform(setting.loadings[0], setting.loadings[1], p)
        latent = factors[:, np.arange(p) % r0] * loadings + latent * np.sqrt(1 - loadings**2)
    cuts = ndtri(np.arange(1, setting.categories) / setting.categories)
    latent += rng.uniform(-setting.skew, setting.skew, p)
    return 1.0 + np.searchsorted(cuts, latent)


def _counts(setting: Setting, rng: Rng) -> Array:
    """Poisson counts whose mean has rank r0, with log-normal row depths and column levels."""
    n, p, r0 = setting.n, setting.p, setting.r0
    mixture = rng.dirichlet(np.full(r0, 0.3), n) * rng.lognormal(0, setting.depth, (n, 1))
    mean = mixture @ (rng.gamma(2, size=(r0, p)) * rng.lognormal(0, 1, p))
    return rng.poisson(mean * (setting.mean_count / mean.mean())).astype(float)


def _with_flaws(data: Array, setting: Setting, rng: Rng) -> Array:
    n, p = data.shape
    if setting.row_tails:
        data /= np.sqrt(rng.chisquare(setting.row_tails, (n, 1)) / setting.row_tails)
    if setting.wild_cells:
        share, size = setting.wild_cells
        signs = rng.choice([-1, 0, 1], (n, p), p=[share / 2, 1 - share, share / 2])
        data += signs * size * data.std(axis=0)
    if setting.units:
        data *= 10 ** rng.uniform(0, setting.units, p)
    if setting.missing:
        data[rng.random((n, p)) < setting.missing] = np.nan
    if setting.ragged:
        late_start = rng.integers(0, n // 2 + 1, p) * (rng.random(p) < setting.ragged)
        data[np.arange(n)[:, None] < late_start] = np.nan
    return data
