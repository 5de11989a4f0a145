import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=15, database=None)
settings.load_profile("seeded")


@pytest.fixture
def real():
    """The folder of public data sets, which are not part of the project."""
    folder = os.environ.get("RANKGAP_REAL_DATA")
    if not folder:
        pytest.skip("set RANKGAP_REAL_DATA to the folder of public data sets")
    return Path(folder)
