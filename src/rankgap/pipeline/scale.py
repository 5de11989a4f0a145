"""Whether a method reads the columns in their own units, or standardised."""

from numbers import Real

import numpy as np

from rankgap.core.spectrum import MatrixSpectrum, Needs, Spectrum
from rankgap.errors import InputError
from rankgap.pipeline.request import Request


def is_scaled(spectrum: Spectrum, request: Request) -> bool:
    """Whether the methods read standardised columns."""
    if Needs.CORRELATION not in spectrum.offers:
        if request.scale:
            raise InputError("Eigenvalues cannot be rescaled; leave out scale, or give the matrix.")
        return False
    if request.scale is not None:
        return request.scale
    options = (request.options or {}).values()
    return not (request.own_units or any(isinstance(o.get("noise"), Real) for o in options))


def standardised(spectrum: Spectrum) -> Spectrum:
    """The spectrum of the standardised columns, which offers all that `spectrum` does."""
    if isinstance(spectrum, MatrixSpectrum):
        return spectrum.correlation
    values, ones = spectrum.correlation.values, np.ones_like(spectrum.variances)
    return Spectrum(values, spectrum.n, spectrum.p, variances=ones, correlation=values)
