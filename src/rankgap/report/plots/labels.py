r"""Display names for methods and keys, in tables and figures alike.

A label is plain text, apart from mathematics between \( and \).
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi "
    "psi omega"
)
SYMBOLS = {
    **{name: rf"\(\{name}\)" for name in GREEK.split()},
    **{name: rf"\({name}\)" for name in "npc"},
    "r0": r"\(r_0\)",
    "lambda_r0": r"\(\lambda_{r_0}\)",
    "lambda_1": r"\(\lambda_1\)",
    "size": r"\(n \times p\)",
}
NAMES = {
    "dpa_thinned": "DPA thinned",
    "ed_one_pass": "ED one pass",
    "gavish_donoho": "Gavish-Donoho",
    "screenot": "ScreeNOT",
    "minka": "Minka",
    "dyson": "Dyson",
}
ACRONYMS = {"aic", "bic", "gic", "act", "dpa", "bema", "ed", "on", "er", "gr", "lrt"}
ACRONYMS |= {"kn", "ekc", "map", "ega"}


@dataclass(frozen=True)
class Labels:
    """The usual names, and over them the user's `own` for any method, key, option or value."""

    own: Mapping[str, str] = field(default_factory=dict)

    def key(self, name: str) -> str:
        return self.own.get(name, SYMBOLS.get(name, name.replace("_", " ")))

    def axis(self, name: str) -> str:
        """A key's name in full."""
        words = {"lambda_r0": "weakest spike ", "r0": "factors "}.get(name, "")
        return self.own.get(name, words + self.key(name))

    def value(self, value: Any) -> str:
        if isinstance(value, str):
            return self.own.get(value, value)
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)

    def pairs(self, values: Mapping[str, Any]) -> list[str]:
        """Each key with its value, such as "n = 200"."""
        shown = {key: self.value(value) for key, value in values.items()}
        return [f"{self.key(key)} = {text}" for key, text in shown.items() if text]

    def method(self, name: str) -> str:
        if name in self.own:
            return self.own[name]
        if re.fullmatch(r"[pi]c\d", name):
            return rf"{name[:2].upper()}\(_{name[2]}\)"
        return name.upper() if name in ACRONYMS else NAMES.get(name, name.replace("_", " "))

    def run(self, run: Any) -> list[str]:
        """A study's `Run`: its method's name, then each swept option with its value."""
        if run.swept and run.name in self.own:
            return [self.own[run.name]]
        return [self.method(run.method), *self.pairs({k: run.options[k] for k in run.swept})]


def pieces(label: str) -> list[tuple[str, bool]]:
    """A label's parts in order, each with whether it is mathematics."""
    parts = re.split(r"\\\((.+?)\\\)", label, flags=re.DOTALL)
    return [(part, index % 2 == 1) for index, part in enumerate(parts) if part]


def for_plot(label: str) -> str:
    """The label for Matplotlib. Mathematics that it cannot set is shown as it was typed."""
    parts = (
        f"${part}$" if is_maths and _can_set(part) else part.replace("$", r"\$")
        for part, is_maths in pieces(label)
    )
    return "".join(parts)


@cache
def _can_set(maths: str) -> bool:
    from matplotlib.mathtext import MathTextParser

    try:
        MathTextParser("path").parse(f"${maths}$")
    except ValueError:
        return False
    return True


def method_label(name: str) -> str:
    """A method's usual name, for Matplotlib."""
    return for_plot(Labels().method(name))
