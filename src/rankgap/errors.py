"""The two ways in which a request can be turned down, and how a remedy names an option."""

from collections.abc import Callable
from contextvars import ContextVar


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the cause, then the remedy.

    Examples
    --------
    >>> import rankgap
    >>> try:
    ...     rankgap.estimate([[1.0, 2.0]])
    ... except rankgap.InputError as error:
    ...     print(error)
    The data have 1 row and 2 columns; at least 3 observations of 2 variables are needed.
    """


class CannotAnswer(Exception):
    """One method does not apply to these data. The message says why; other methods still run.

    Examples
    --------
    >>> import numpy as np
    >>> import rankgap
    >>> try:
    ...     rankgap.Spectrum(np.array([4.0, 2.0]), n=50, p=9).leading(3)
    ... except rankgap.CannotAnswer as refusal:
    ...     print(refusal)
    needs 3 eigenvalues, and has 2
    """


def _as_keyword(name: str, value: object) -> str:
    return f"{name}={'' if value is None else repr(value)}"


SPELLING: ContextVar[Callable[[str, object], str]] = ContextVar("spelling", default=_as_keyword)
"""How the interface in use writes an option. The command line sets its own."""


def option(name: str, value: object = None) -> str:
    """An option, and any value for it, as the user would type them."""
    return SPELLING.get()(name, value)
