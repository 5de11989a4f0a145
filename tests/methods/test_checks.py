import numpy as np
import pytest

from rankgap.core.spectrum import RowsSpectrum
from rankgap.errors import InputError
from rankgap.methods.registry import find
from samples import factor_data

OPTIONS = {
    "bema": ["alpha", "beta", "draws"],
    "dyson": ["alpha", "passes"],
    "kn": ["alpha"],
    "parallel": ["draws", "quantile", "null"],
    "signflip": ["draws", "quantile"],
}


@pytest.mark.parametrize("value", [0, -1, 1.5, np.nan, "many", True])
def test_bad_option_values_are_named(value):
    spectrum = RowsSpectrum.of(factor_data(40, 10))
    for name, options in OPTIONS.items():
        for option in options:
            with pytest.raises(InputError, match=option):
                find(name).select(spectrum, **{option: value})
