"""How many factors, or principal components, does this data have?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rankgap.api import estimate, lrt
    from rankgap.data.read import read_table
    from rankgap.errors import CannotAnswer, InputError
    from rankgap.methods.registry import method
    from rankgap.methods.selection import Selection
    from rankgap.planner import gaps
    from rankgap.spectrum import Needs, Spectrum

__all__ = [
    "CannotAnswer",
    "InputError",
    "Needs",
    "Selection",
    "Spectrum",
    "estimate",
    "gaps",
    "lrt",
    "method",
    "read_table",
]

# Names load on first use, so that `rankgap --help` does not wait for NumPy.
_HOMES = {
    "api": ("estimate", "lrt"),
    "data.read": ("read_table",),
    "errors": ("CannotAnswer", "InputError"),
    "methods.registry": ("method",),
    "methods.selection": ("Selection",),
    "planner": ("gaps",),
    "spectrum": ("Needs", "Spectrum"),
    "transformer": ("AutoPCA",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"rankgap.{module}"), name)
    raise AttributeError(f"module 'rankgap' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
