"""How large a file, and the matrix in it, may be."""

from rankgap.errors import InputError

MAX_BYTES = 2 * 10**9  # of a file that is read whole, after decompression
MAX_CELLS = 500 * 10**6  # of a dense table, or stored entries of a sparse one
MAX_SIDE = 30_000  # of the smaller dimension, which is the side of the Gram matrix
MAX_PRODUCT = 2 * 10**11  # of rows times columns, even when sparse or memory-mapped
GRAM_COPIES = 7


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
    needed = 8 * GRAM_COPIES * min(n, p) ** 2
    size = f"A {n:,} x {p:,} matrix would need {needed / 1e9:,.1f} GB of memory"
    remedy = "use fewer rows or columns, such as the most variable ones."
    if min(n, p) > MAX_SIDE:
        raise InputError(f"{size}, and the limit on its smaller side is {MAX_SIDE:,}; {remedy}")
    if n * p > MAX_PRODUCT:
        raise InputError(f"{size} and hours, and the limit is {MAX_PRODUCT:.0e} cells; {remedy}")
    if needed > 1e9:
        import psutil

        if needed > (total := psutil.virtual_memory().total):
            raise InputError(f"{size}, and this machine has {total / 1e9:.1f} GB; {remedy}")
