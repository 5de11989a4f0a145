"""Which matrix each method reads: the columns in their own units, or standardised."""

from functools import cached_property
from numbers import Real

import numpy as np

from rankgap.core.spectrum import MatrixSpectrum, Needs, Spectrum
from rankgap.core.threads import threads_for
from rankgap.errors import CannotAnswer, InputError, option
from rankgap.io.limits import decomposition_obstacle
from rankgap.methods.registry import Method
from rankgap.pipeline.request import JUDGE_UNITS, Request
from rankgap.prepare.prepared import Prepared
from rankgap.prepare.units import own_units_are_evener

EQUALISED = "equalised"  # large data, once `auto` has rescaled their rows and columns


def is_scaled(spectrum: Spectrum, request: Request) -> bool:
    """Whether standardised columns are what the methods read, unless their model says otherwise."""
    if Needs.CORRELATION not in spectrum.offers and not isinstance(spectrum, MatrixSpectrum):
        if request.scale:
            raise InputError(
                f"Eigenvalues cannot be rescaled; leave out {option('scale')}, or give the matrix."
            )
        return False
    if request.scale is not None:
        return request.scale
    options = (request.options or {}).values()
    return not any(isinstance(own.get("noise"), Real) for own in options)


class Matrices:
    """The matrices of some prepared data, by the names that an `Answer` gives them."""

    def __init__(self, prepared: Prepared, request: Request) -> None:
        self.prepared, self.request = prepared, request
        self.scaled = is_scaled(prepared.spectrum, request)

    @property
    def ordinary(self) -> str:
        """The matrix whose eigenvalues are shown."""
        if self.prepared.spectrum is self.prepared.large:
            return EQUALISED
        if self.prepared.pearson is not None:
            return "polychoric"
        if Needs.CORRELATION not in self.prepared.spectrum.offers:
            return "eigenvalues"
        return "correlation" if self.scaled else "covariance"

    def read_by(self, method: Method) -> str:
        """The matrix that suits the method's model, within what the request leaves open."""
        if self.prepared.large is not None and method.name in JUDGE_UNITS:
            return EQUALISED
        if self.ordinary == EQUALISED:
            n, p = self.prepared.spectrum.n, self.prepared.spectrum.p
            raise CannotAnswer(
                f"the whole spectrum {decomposition_obstacle(n, p) or 'was not worked out'}"
            )
        if self.ordinary == "eigenvalues":
            return self.ordinary
        if method.name in JUDGE_UNITS:
            if not isinstance(self.prepared.spectrum, MatrixSpectrum):
                return self.ordinary
            kept = self.request.options_of(method.name)["units"] == "keep"
            return "covariance" if kept else "correlation"
        if self.ordinary == "polychoric":
            if not method.valid_on_polychoric:
                raise CannotAnswer(
                    "it is not valid on polychoric correlations, which vary more than its "
                    "threshold allows for"
                )
            return self.ordinary
        if method.needs == Needs.CORRELATION:
            return "correlation"
        free = self.scaled and self.request.scale is None and method.wants_equal_noise
        return "covariance" if free and self._evener else self.ordinary

    def __getitem__(self, name: str) -> Spectrum:
        spectrum = self.prepared.spectrum
        if name == EQUALISED:
            return self.prepared.large or spectrum
        if name in ("polychoric", "eigenvalues"):
            return spectrum
        spectrum = self.prepared.counted or self.prepared.pearson or spectrum
        return _standardised(spectrum) if name == "correlation" else spectrum

    @cached_property
    def _evener(self) -> bool:
        spectrum = self["covariance"]
        with threads_for(spectrum.m):
            return isinstance(spectrum, MatrixSpectrum) and own_units_are_evener(spectrum)


def _standardised(spectrum: Spectrum) -> Spectrum:
    """The spectrum of the standardised columns, which offers all that `spectrum` does."""
    if isinstance(spectrum, MatrixSpectrum):
        return spectrum.correlation
    values, ones = spectrum.correlation.values, np.ones_like(spectrum.variances)
    return Spectrum(values, spectrum.n, spectrum.p, variances=ones, correlation=values)
