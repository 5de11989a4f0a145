import pytest

from rankgap.cli.options import flag
from rankgap.errors import SPELLING


@pytest.fixture(autouse=True)
def _flags():
    """Messages name options as the command line spells them."""
    token = SPELLING.set(flag)
    yield
    SPELLING.reset(token)
