import pytest

from rankgap.cli.options import flag
from rankgap.errors import SPELLING
from rankgap.io.read import read_table


@pytest.fixture(autouse=True)
def _flags():
    """Messages name options as the command line spells them."""
    token = SPELLING.set(flag)
    yield
    SPELLING.reset(token)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Save text or bytes as a file, and read that."""
    path = tmp_path_factory.mktemp("text") / "data.csv"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return read
