from contextlib import contextmanager

import pytest

from rankgap.cli.options import flag
from rankgap.errors import SPELLING
from rankgap.io import text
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


@pytest.fixture(scope="module")
def in_blocks():
    """Read a small file as a large one is read, with blocks of so many bytes for Arrow."""

    @contextmanager
    def in_blocks(size, head=1):
        sizes = {"_HEAD_BYTES": head, "_PART_BYTES": size, "_PART_LINES": 1, "_TAIL_BYTES": 1}
        with pytest.MonkeyPatch.context() as patch:
            for name, value in sizes.items():
                patch.setattr(text, name, value)
            yield

    return in_blocks
