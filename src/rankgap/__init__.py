"""How many factors, or principal components, does this data have?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rankgap.api.counting import estimate as estimate
    from rankgap.api.counting import lrt as lrt
    from rankgap.api.planning import gaps as gaps
    from rankgap.api.solving import compare as compare
    from rankgap.api.solving import fit as fit
    from rankgap.api.solving import summarise as summarise
    from rankgap.api.studies import run_study as run_study
    from rankgap.core.selection import Selection as Selection
    from rankgap.core.spectrum import Needs as Needs
    from rankgap.core.spectrum import Spectrum as Spectrum
    from rankgap.errors import CannotAnswer as CannotAnswer
    from rankgap.errors import InputError as InputError
    from rankgap.factor.maximum_likelihood import FactorFit as FactorFit
    from rankgap.io.objects import as_table as as_table
    from rankgap.io.read import read_table as read_table
    from rankgap.io.table import Table as Table
    from rankgap.likelihood.results import LRTResult as LRTResult
    from rankgap.likelihood.results import SequentialResult as SequentialResult
    from rankgap.methods.registry import method as method
    from rankgap.pipeline.answers import Answer as Answer
    from rankgap.report.estimate import Estimate as Estimate
    from rankgap.report.plan import Outlook as Outlook
    from rankgap.report.plan import Plan as Plan
    from rankgap.report.solution import Solution as Solution
    from rankgap.report.summary import Summary as Summary
    from rankgap.simulate.registry import generator as generator
    from rankgap.theory.gaps import Verdict as Verdict
    from rankgap.transformer import AutoPCA as AutoPCA

# Names load on first use, so that `rankgap --help` does not wait for NumPy.
_HOMES = {
    "api.counting": ("estimate", "lrt"),
    "api.planning": ("gaps",),
    "api.solving": ("compare", "fit", "summarise"),
    "api.studies": ("run_study",),
    "core.selection": ("Selection",),
    "core.spectrum": ("Needs", "Spectrum"),
    "errors": ("CannotAnswer", "InputError"),
    "factor.maximum_likelihood": ("FactorFit",),
    "io.objects": ("as_table",),
    "io.read": ("read_table",),
    "io.table": ("Table",),
    "likelihood.results": ("LRTResult", "SequentialResult"),
    "methods.registry": ("method",),
    "pipeline.answers": ("Answer",),
    "report.estimate": ("Estimate",),
    "report.plan": ("Outlook", "Plan"),
    "report.solution": ("Solution",),
    "report.summary": ("Summary",),
    "simulate.registry": ("generator",),
    "theory.gaps": ("Verdict",),
    "transformer": ("AutoPCA",),
}
# `from rankgap import *` must work without scikit-learn.
__all__ = sorted({name for names in _HOMES.values() for name in names} - {"AutoPCA"})


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"rankgap.{module}"), name)
    raise AttributeError(f"module 'rankgap' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
