"""What the estimators that simulate their threshold have in common."""

from dataclasses import replace

import numpy as np
from scipy.linalg import get_blas_funcs, get_lapack_funcs

from rankgap.core.arrays import Array
from rankgap.core.notes import Note
from rankgap.core.selection import Selection
from rankgap.errors import CannotAnswer

Tridiagonal = tuple[Array, Array]
"""The diagonal and the off-diagonal of a symmetric matrix."""

MAX_OPERATIONS = 2e13  # some minutes on one core


class Simulated(Note):
    """Where a threshold came from."""

    draws: int
    source: str
    seed: int

    def __str__(self) -> str:
        return f"threshold from {self.draws} draws of {self.source}, with seed {self.seed}"


class Borderline(Note):
    """The ranks that other draws might have given."""

    fewest: int
    most: int

    def __str__(self) -> str:
        return (
            f"borderline: ranks {self.fewest} to {self.most} are within Monte Carlo error of the "
            "threshold; more draws may settle it"
        )


def check_work(draws: int, operations: float) -> None:
    """Refuse at once a simulation that would run for too long, at `operations` a draw."""
    if draws * operations > MAX_OPERATIONS:
        affordable = int(MAX_OPERATIONS // operations)
        remedy = f"set draws to {affordable} or fewer" if affordable >= 20 else "use dpa instead"
        raise CannotAnswer(f"{draws} draws of a matrix of this size would take too long; {remedy}")


def add_gram(lines: Array, gram: Array | None = None, *, transpose: bool = False) -> Array:
    """Add A A', or A'A, to the lower triangle of `gram`, in the precision of A = `lines`."""
    syrk = get_blas_funcs("syrk", (lines,))
    return syrk(1.0, lines.T, 1.0, gram, trans=not transpose, lower=True, overwrite_c=True)


def tridiagonal(gram: Array) -> Tridiagonal:
    """A tridiagonal matrix with the eigenvalues of one from `add_gram`, which is overwritten."""
    sytrd = get_lapack_funcs("sytrd", (gram,))
    _, diagonal, beside, _, _ = sytrd(gram, lower=True, lwork=12 * len(gram), overwrite_a=True)
    return diagonal, beside


def top_eigenvalues(matrix: Tridiagonal, count: int) -> Array:
    """The `count` largest eigenvalues, in descending order."""
    m = len(matrix[0])
    stebz, sterf = get_lapack_funcs(("stebz", "sterf"), matrix)
    if 20 * count < m:  # bisection finds a few sooner than the QR algorithm finds all
        values = stebz(*matrix, 2, 0, 0, m - count + 1, m, 0, "E")[1][:count]
    else:
        values = sterf(*matrix)[0][-count:]
    return values[::-1].astype(np.float64)


def above_null(
    values: Array, null: Array, quantile: float, *, source: str, seed: int, sharing: int = 1
) -> Selection:
    """The leading run of `values` above a quantile of `null`, which has one row for each draw.

    The answer is called borderline if it changes when the quantile's level moves by two standard
    errors. Draws that are dependent in groups of `sharing` count once towards that error.
    """
    error = 2 * np.sqrt(quantile * (1 - quantile) * sharing / len(null))
    levels = np.clip([quantile + error, quantile, quantile - error], 0, 1)
    fewest, answer, most = (
        Selection.leading_run(values, limit) for limit in np.quantile(null, levels, axis=0)
    )
    notes: list[Note] = [Simulated(len(null), source, seed)]
    if fewest.rank != most.rank:
        notes.append(Borderline(int(fewest.rank), int(most.rank)))
    return replace(answer, notes=tuple(notes))
