"""How large a file, and the matrix in it, may be."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from rankgap.errors import InputError

MAX_BYTES = 2 * 10**9  # of a file that is read whole, after decompression
MAX_CELLS = 500 * 10**6  # of a dense table, or stored entries of a sparse one
MAX_SIDE = 30_000  # of the smaller dimension, which is the side of the Gram matrix
MAX_PRODUCT = 2 * 10**11  # of rows times columns, wherever every cell is gone through
GRAM_COPIES = 7
BYTES_PER_LINE = 800  # for each row and column of large data: a few copies of 24 components
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file holds at least {size / 1e9:.1f} GB and the limit is {MAX_BYTES / 1e9:g} GB; "
            "save the data as .npy, which is read in blocks."
        )


def check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"The table has {cells:,} cells, which would need {8 * cells / 1e9:,.1f} GB, and the "
            f"limit is {MAX_CELLS:,}; use part of it, or save it as .npy, which is read in blocks."
        )


def check_decomposition(n: int, p: int) -> None:
    """Refuse a matrix that is past the limits, or that this machine's memory cannot decompose."""
    if obstacle := decomposition_obstacle(n, p):
        raise InputError(
            f"A {n:,} x {p:,} matrix {obstacle}; "
            "use fewer rows or columns, such as the most variable ones."
        )


def decomposition_obstacle(n: int, p: int) -> str | None:
    """Why all the eigenvalues of such a matrix cannot be had, if they cannot."""
    needed = 8 * GRAM_COPIES * min(n, p) ** 2
    size = f"would need {_gigabytes(needed)} of memory"
    if min(n, p) > MAX_SIDE:
        return f"{size}, and the limit on its smaller side is {MAX_SIDE:,}"
    if n * p > MAX_PRODUCT:
        return f"{size} and hours, and the limit is {MAX_PRODUCT:.0e} cells"
    if needed > 1e8 and needed > (limit := memory_limit()):
        return f"{size}, and this process may use {_gigabytes(limit)}"
    return None


def check_leading(n: int, p: int, *, sparse: bool) -> None:
    """Refuse a matrix of which not even the leading components can be found."""
    if n * p > MAX_PRODUCT and not sparse:
        raise InputError(
            f"A dense {n:,} x {p:,} matrix would take hours, and the limit is {MAX_PRODUCT:.0e} "
            "cells; use fewer rows or columns."
        )
    needed = BYTES_PER_LINE * (n + p)
    if needed > 1e8 and needed > (limit := memory_limit()):
        raise InputError(
            f"The components of a {n:,} x {p:,} matrix would need {_gigabytes(needed)} of "
            f"memory, and this process may use {_gigabytes(limit)}; use fewer rows or columns."
        )


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:,.{1 if size >= 1e9 else 3}f} GB"


def memory_limit() -> int:
    """The bytes that this process may use: the machine's, or less in a container or a Slurm job."""
    import psutil

    return min(psutil.virtual_memory().total, *_group_limits(), *_slurm_limits(), _address_limit())


def _group_limits() -> Iterator[int]:
    """The limits of this process's control group (version 1 or 2), and of those above it."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        name, own = "memory.limit_in_bytes" if controllers else "memory.max", PurePosixPath(group)
        for folder in (own, *own.parents):
            file = _GROUPS / controllers / folder.relative_to("/") / name
            if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdecimal():
                yield int(limit)


def _slurm_limits() -> Iterator[int]:
    """A job's allocation, which a cluster may enforce without control groups. 0 is a whole node."""
    per_node, per_cpu, cpus = (
        int(value) if (value := os.environ.get(f"SLURM_{name}", "")).isdecimal() else 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    if megabytes := per_node or per_cpu * cpus:
        yield megabytes * 2**20


def _address_limit() -> int:
    """What `ulimit -v` allows, where the system has it."""
    import psutil

    limit = psutil.Process().rlimit(psutil.RLIMIT_AS)[0] if psutil.LINUX else -1
    return limit if limit > 0 else 2**63
