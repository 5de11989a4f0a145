"""How large a file may be. Memory-mapped .npy files have no limit here."""

from rankgap.errors import InputError

MAX_BYTES = 2 * 10**9  # of a file that is read whole, after decompression
MAX_CELLS = 500 * 10**6  # of a dense table, or stored entries of a sparse one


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
