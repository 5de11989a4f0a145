"""A scikit-learn transformer that chooses its own number of components."""

from typing import Any, Self

import numpy as np

from rankgap.api.counting import estimate
from rankgap.core.arrays import Array
from rankgap.core.rows import Rows
from rankgap.core.spectrum import RowsSpectrum
from rankgap.errors import InputError
from rankgap.methods.registry import find

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("AutoPCA needs scikit-learn; install rankgap's `sklearn` extra") from error


class AutoPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal components, as many as `rankgap.estimate` finds.

    Parameters
    ----------
    method, max_rank, seed
        As in `estimate`.
    scale
        Whether the components are those of standardised columns.
    min_components
        The fewest to keep, since later steps of a pipeline cannot take zero columns.

    Attributes
    ----------
    rank_ : int
        The method's answer, which may be 0.
    n_components_ : int
    components_ : shape (n_components_, n_features_in_)
    explained_variance_, mean_, scale_
    result_ : Estimate
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        max_rank: int | None = None,
        scale: bool = True,
        min_components: int = 1,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.max_rank = max_rank
        self.scale = scale
        self.min_components = min_components
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(
            self,
            X,
            accept_sparse=("csr", "csc"),
            dtype=(np.float64, np.float32),
            ensure_min_samples=3,
            ensure_min_features=2,
        )
        self.result_ = estimate(
            X, methods=[self.method], max_rank=self.max_rank, scale=self.scale, seed=self.seed
        )
        answer = self.result_.answers[find(self.method).name]
        if answer.rank is None:
            raise InputError(f"{answer.method} {answer.refusal}; choose another method.")
        self.mean_ = Rows(X).means()
        rows = Rows(X).rescaled(centre=self.mean_)
        spread = np.sqrt(rows.squares() / (rows.n - 1))
        varies = spread > 8 * np.finfo(X.dtype).eps * np.abs(self.mean_)
        self.scale_ = np.where(varies & self.result_.scaled, spread, 1.0)
        spectrum = RowsSpectrum(rows.rescaled(scale=self.scale_))
        self.rank_ = answer.rank
        self.n_components_ = min(max(answer.rank, self.min_components), spectrum.nonzero)
        components = spectrum.components(self.n_components_).T
        largest = np.take_along_axis(components, np.abs(components).argmax(1)[:, None], axis=1)
        self.components_ = components * np.sign(largest)
        self.explained_variance_ = spectrum.values[: self.n_components_]
        self._n_features_out = self.n_components_
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse=("csr", "csc"), reset=False)
        return Rows(X).rescaled(centre=self.mean_, scale=self.scale_).times(self.components_.T)

    def inverse_transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return check_array(X, ensure_min_features=0) @ self.components_ * self.scale_ + self.mean_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
