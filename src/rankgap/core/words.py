"""Lists, counts and users' text, as they appear in messages."""

from collections.abc import Sequence


def listing(items: Sequence[str], limit: int = 6, total: int | None = None) -> str:
    """The first few items, for a message. `total` counts them, if not all are passed."""
    rest = (len(items) if total is None else total) - limit
    return ", ".join(items[:limit]) + (f" and {rest:,} more" if rest > 0 else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def quoted(text: str, limit: int = 40) -> str:
    """A user's text on one short line, for a message."""
    return repr(text if len(text) <= limit else text[: limit - 3] + "...")
