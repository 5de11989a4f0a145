"""`fit`, `compare` and `summarise`: from the number of factors to the solution."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pandas import DataFrame

from rankgap.api.analysis import Analysis
from rankgap.errors import InputError
from rankgap.report.solution import Solution
from rankgap.report.summary import Summary, check_report_path


def fit(
    data: Any = None,
    k: int | None = None,
    *,
    cov: Any = None,
    n: int | None = None,
    rotation: str | None = None,
    extraction: str = "auto",
    correlation: str = "auto",
    scale: bool | None = None,
    seed: int = 0,
    **preparing: Any,
) -> Solution:
    """Loadings, scores and fit indices for k factors.

    Parameters
    ----------
    data : array or DataFrame of shape (n, p)
        Anything that `estimate` takes as rows. NaN is a missing cell.
    k : int, optional
        The number of factors, from 0. By default, the recommended rank.
    cov, n
        Instead of `data`: a covariance or correlation matrix, and the observations behind it.
    rotation : {"oblimin", "varimax", "promax", "none"}, optional
        By default oblimin for factors, and none for components.
    extraction : {"auto", "ml", "pca"}
        Maximum likelihood [1]_ or principal components. "auto" takes components for wide data,
        more than 500 variables, a nearly singular matrix, or a k that cannot be identified.
    correlation : {"auto", "pearson", "polychoric"}
        "polychoric" [2]_ treats the columns of up to 11 distinct values as ordinal. "auto" does so
        for factors if most columns are such, and the matrix comes out positive definite.
    scale : bool, optional
        False gives components of the covariances. Factors do not depend on the units.
    seed : int
        For the rotation's random starts.
    **preparing
        `columns`, `missing`, `transform` and `covariates`, as in `estimate`.

    Returns
    -------
    Solution
        Its tables carry the names of the data's columns and rows.

    References
    ----------
    .. [1] Lawley and Maxwell (1971), Factor Analysis as a Statistical Method. Butterworths.
    .. [2] Olsson (1979), Maximum likelihood estimation of the polychoric correlation coefficient.
       https://doi.org/10.1007/BF02296207

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> rows = np.repeat(rng.standard_normal((500, 2)), 4, axis=1) + rng.standard_normal((500, 8))
    >>> solution = rankgap.fit(rows, k=2, rotation="varimax")
    >>> (solution.loadings > 0.5).sum().tolist()
    [4, 4]
    >>> solution.rmsea < 0.05
    True
    """
    return Analysis(
        data,
        cov=cov,
        n=n,
        rotation=rotation,
        extraction=extraction,
        correlation=correlation,
        scale=scale,
        seed=seed,
        **preparing,
    ).solution(k)


def compare(
    data: Any = None,
    ks: Iterable[int] | None = None,
    *,
    cov: Any = None,
    n: int | None = None,
    rotation: str | None = None,
    extraction: str = "auto",
    **preparing: Any,
) -> DataFrame:
    """Candidate numbers of factors, side by side.

    Parameters
    ----------
    data, cov, n, rotation, extraction
        As in `fit`.
    ks : iterable of int, optional
        The candidates. By default the plausible ranks, and two more on each side.
    **preparing
        The other keywords of `fit`.

    Returns
    -------
    DataFrame
        One row for each k, which is also its index. `probability` is that of k major factors.
        `eigenvalue` is the k-th, and `cumulative_variance` the share of the first k. `rmsea` with
        `rmsea_low` and `rmsea_high`, `tli` and `bic` are those of `fit`, and `pvalue` is that of
        `lrt`; each is NaN where it does not apply. `fewest_salient` is the smallest number of
        loadings of 0.3 or more on any rotated factor. `heywood` and `converged` mark improper and
        failed fits. `attrs` holds the recommended `rank`, and `notes`.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> rows = np.repeat(rng.standard_normal((500, 2)), 4, axis=1) + rng.standard_normal((500, 8))
    >>> int(rankgap.compare(rows, ks=range(1, 4))["bic"].idxmin())
    2
    """
    return Analysis(
        data, cov=cov, n=n, rotation=rotation, extraction=extraction, **preparing
    ).comparison(ks)


def summarise(
    data: Any = None,
    k: int | None = None,
    *,
    ks: Iterable[int] | None = None,
    cov: Any = None,
    n: int | None = None,
    rotation: str | None = None,
    extraction: str = "auto",
    **preparing: Any,
) -> Summary:
    """The count, the comparison, the solution and a methods paragraph, as one page.

    Parameters
    ----------
    data, k, cov, n, rotation, extraction
        As in `fit`.
    ks : iterable of int, optional
        As in `compare`.
    **preparing
        The other keywords of `fit`; and `methods`, `max_rank` and `options`, as in `estimate`, for
        the answers that stand beside the recommendation.

    Returns
    -------
    Summary
        A notebook shows it, and its `save` writes an HTML file.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> rows = np.repeat(rng.standard_normal((500, 2)), 6, axis=1) + rng.standard_normal((500, 12))
    >>> "oblimin" in rankgap.summarise(rows, k=2).paragraph
    True
    """
    return Analysis(
        data, cov=cov, n=n, rotation=rotation, extraction=extraction, **preparing
    ).summary(k, ks)


def write_report(path: str | os.PathLike[str], data: Any = None, **keywords: Any) -> None:
    """Save the page of `summarise`, given the keywords of `estimate`."""
    check_report_path(Path(path))
    keywords.pop("progress", None)
    if keywords.pop("eigenvalues", None) is not None or keywords.pop("p", None) is not None:
        raise InputError("A report needs loadings, which eigenvalues lack; give rows or a matrix.")
    summarise(data, **keywords).save(path)
