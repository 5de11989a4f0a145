"""The two ways in which a request can be turned down."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the cause, then the remedy."""


class CannotAnswer(Exception):
    """One method does not apply to these data. The message says why; other methods still run."""
