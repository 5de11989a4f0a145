"""A scikit-learn transformer that chooses its own number of components."""

from typing import Any, Self

import numpy as np

from rankgap import pipeline
from rankgap.api.counting import result_of
from rankgap.auto.recommend import Axes, Recommendation
from rankgap.core.arrays import Array, IntArray
from rankgap.core.checks import whole_number
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.errors import InputError
from rankgap.io.objects import as_table
from rankgap.io.stored import Stored, is_a, matrix_of
from rankgap.io.table import Table
from rankgap.methods.registry import find
from rankgap.prepare.large.rows import LargeRows
from rankgap.prepare.large.runs import Runs
from rankgap.prepare.large.spectrum import LargeSpectrum

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("AutoPCA needs scikit-learn; install rankgap's `sklearn` extra") from error

_INCOMPLETE = "AutoPCA takes no missing or infinite cells; fill them first, or use rankgap.fit."


class AutoPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal components, as many as stand above the noise.

    It takes every cell as it is, since `transform` must: it looks for no missing-value codes,
    trends or columns unlike the rest.

    Parameters
    ----------
    method : str, default "auto"
        `auto` keeps its detectable components, minor ones included, since a classifier or a
        clustering can use them. Any other method keeps as many as its rank.
    max_rank, seed : int
        As in `estimate`.
    scale : bool, optional
        True gives the ordinary components of standardised columns, and False those of the columns
        as they are. Unset, `auto` gives the components that it counted: each column is divided by
        its noise, wild cells and noisy rows have little say, and counts may be on a log scale.
    min_components : int, default 1
        The fewest to keep, since later steps of a pipeline cannot take zero columns.

    Attributes
    ----------
    rank_ : int
        The method's answer, which may be 0.
    n_components_ : int
        How many components are kept.
    components_ : ndarray of shape (n_components_, n_features_in_)
        Unit vectors that act on ``(X - mean_) / scale_``, after any logarithm.
    explained_variance_ : ndarray of shape (n_components_,)
        The variance of each component's scores.
    mean_, scale_ : ndarray of shape (n_features_in_,)
        What each column is shifted and divided by.
    result_ : Estimate
        The answer with its reason.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> rng = np.random.default_rng(0)
    >>> data = rng.normal(size=(300, 3)) @ rng.normal(size=(3, 50)) + rng.normal(size=(300, 50))
    >>> rankgap.AutoPCA().fit_transform(data).shape
    (300, 3)
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        max_rank: int | None = None,
        scale: bool | None = None,
        min_components: int = 1,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.max_rank = max_rank
        self.scale = scale
        self.min_components = min_components
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Count the components of X, and find them."""
        X = self._validated(
            X, dtype=(np.float64, np.float32), ensure_min_samples=3, ensure_min_features=2
        )
        fewest = whole_number("min_components", self.min_components, 0)
        request = pipeline.Request(
            methods=[find(self.method).name],
            max_rank=self.max_rank,
            scale=self.scale,
            seed=self.seed,
            missing="keep",
            columns="*",
            transform="none",
        )
        prepared = pipeline.prepare(X, request)
        if prepared.filled:
            raise InputError(_INCOMPLETE)
        self.result_ = result_of(prepared, request, pipeline.answer(prepared, request))
        (answer,) = self.result_.answers.values()
        if answer.rank is None:
            raise InputError(f"{answer.method} {answer.refusal}; choose another method.")
        best = answer.selection if isinstance(answer.selection, Recommendation) else None
        self.rank_ = answer.rank
        count = max(best.detectable if best else answer.rank, fewest)

        counted = _counted_axes(best, prepared, count) if self.scale is None else None
        scaled = self.scale is not False and answer.matrix != "covariance"
        axes, self._columns = counted or _ordinary_axes(X, prepared, count, scaled)
        self._compress = isinstance(prepared.large, LargeSpectrum) and prepared.large.sparse
        self._logarithm = axes.logarithm
        whole, rows = self._cells(X, None), self._rows(X)
        self._means = whole.means()
        self.mean_, self.scale_ = self._means.copy(), np.ones(X.shape[1])
        self.mean_[self._columns], self.scale_[self._columns] = rows.means(), axes.scale
        vectors = axes.vectors[:, :count].T
        largest = np.take_along_axis(vectors, np.abs(vectors).argmax(axis=1)[:, None], axis=1)
        self.components_ = np.zeros((len(vectors), X.shape[1]))
        self.components_[:, self._columns] = vectors * np.sign(largest)
        self._n_features_out = self.n_components_ = len(vectors)

        scores = self._scores(rows)
        self.explained_variance_ = scores.var(axis=0, ddof=1)
        cross = whole.rescaled(centre=self._means).transposed_times(scores)
        self._slopes = np.linalg.lstsq(scores.T @ scores, cross.T)[0]
        return self

    def transform(self, X: Any) -> Array:
        """The scores of the rows of X."""
        check_is_fitted(self)
        scores = self._scores(self._rows(self._validated(X, reset=False)))
        if not np.isfinite(scores).all():
            raise InputError(_INCOMPLETE)
        return scores

    def inverse_transform(self, X: Any) -> Array:
        """The rows that these scores predict, by least squares on the training data."""
        check_is_fitted(self)
        return check_array(X, ensure_min_features=0) @ self._slopes + self._means

    def _validated(self, X: Any, **checks: Any) -> Any:
        """scikit-learn's checks, on the matrix of a Table or AnnData. A stored one is not read."""
        own = isinstance(X, Table) or is_a(X, "anndata", "AnnData")
        X = as_table(X).values if own else matrix_of(X)
        stored = isinstance(X, Stored)
        return validate_data(
            self, X, skip_check_array=stored, accept_sparse=("csr", "csc"), **checks
        )

    def _cells(self, X: Any, columns: IntArray | None) -> Any:
        if not self._compress:
            return Rows(X, columns)
        rows = Rows(X.tocsr() if hasattr(X, "tocsr") else X, columns)
        return LargeRows.of(Runs(rows, sparse=True).held())

    def _rows(self, X: Any) -> Rows | LargeRows:
        rows = self._cells(X, self._columns)
        if self._logarithm is None:
            return rows
        return self._logarithm(rows.cellwise(np.maximum, np.zeros(rows.n))).held()

    def _scores(self, rows: Rows | LargeRows) -> Array:
        used = self._columns
        rows = rows.rescaled(centre=self.mean_[used], scale=self.scale_[used])
        return rows.times(self.components_[:, used].T)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _counted_axes(
    best: Recommendation | None, prepared: pipeline.Prepared, count: int
) -> tuple[Axes, IntArray] | None:
    """`auto`'s own components and their columns, if it has enough and they act on the input."""
    if best is None or best.axes is None or best.axes.vectors.shape[1] < count:
        return None
    if getattr(prepared.counted or prepared.spectrum, "means", None) is None:
        return None
    whole = len(best.axes.scale) == len(prepared.columns)
    return best.axes, prepared.columns if whole else prepared.columns[~best.left_out]


def _ordinary_axes(
    X: Any, prepared: pipeline.Prepared, count: int, scaled: bool
) -> tuple[Axes, IntArray]:
    if isinstance(large := prepared.large, LargeSpectrum) and large.means is not None:
        vectors = (large.correlation if scaled else large).components(min(count, large.nonzero))
        scale = np.sqrt(large.variances) if scaled else np.ones(large.p)
        return Axes(vectors, scale, None), prepared.columns
    means = Rows(X).means()
    rows = Rows(X).rescaled(centre=means)
    spread = np.sqrt(rows.squares() / (rows.n - 1))
    varies = spread > 8 * np.finfo(X.dtype if X.dtype.kind == "f" else float).eps * np.abs(means)
    scale = np.where(varies & scaled, spread, 1.0)
    spectrum = RowsSpectrum(rows.rescaled(scale=scale))
    return Axes(spectrum.components(min(count, spectrum.nonzero)), scale, None), np.arange(rows.p)
