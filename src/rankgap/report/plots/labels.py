"""Names as they are printed. Each reads the same in Matplotlib and in LaTeX."""

import re

SYMBOLS = {
    "n": "$n$",
    "p": "$p$",
    "c": "$c$",
    "r0": "$r_0$",
    "lambda_r0": r"$\lambda_{r_0}$",
    "lambda_1": r"$\lambda_1$",
}
NAMES = {
    "dpa_thinned": "DPA thinned",
    "ed_one_pass": "ED one pass",
    "gavish_donoho": "Gavish-Donoho",
    "screenot": "ScreeNOT",
}
ACRONYMS = {"aic", "bic", "gic", "act", "dpa", "bema", "ed", "on", "er", "gr", "lrt"}
ACRONYMS |= {"kn", "ekc", "map"}


def symbol(key: str) -> str:
    """A setting's key, as mathematics where it has a symbol."""
    return SYMBOLS.get(key, key.replace("_", " "))


def method_label(name: str) -> str:
    if re.fullmatch(r"[pi]c\d", name):
        return f"{name[:2].upper()}$_{name[2]}$"
    return name.upper() if name in ACRONYMS else NAMES.get(name, name.replace("_", " "))
