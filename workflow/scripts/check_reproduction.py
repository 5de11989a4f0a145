"""Set each published value beside ours. Published values are read here and nowhere else."""

from scipy.stats import fisher_exact

from rankgap.simulate.setting import Setting
from rankgap.theory.laws import PAPER_LAWS

from .frames import read_frame, write_frame

PUBLISHED_REPLICATES = 500
FAMILY_LEVEL = 0.01


def accuracy(source: str, published: str, output: str, printed_with: dict[str, str]) -> None:
    """Fisher's exact test on each cell, with Bonferroni's bound over all the published cells."""
    theirs = read_frame(published)
    level = FAMILY_LEVEL / len(theirs)
    theirs["key"] = [_setting(row).key for row in theirs.to_dict("records")]
    theirs["ours"] = [printed_with.get(name, name.lower()) for name in theirs["method"]]
    ours = read_frame(source).drop_duplicates(["key", "method"]).set_index(["key", "method"])
    both = theirs.join(
        ours[["accuracy", "replicates", "gap"]], on=["key", "ours"], how="inner", rsuffix="_ours"
    )
    counts = list(zip(both["accuracy"], both["accuracy_ours"], both["replicates"], strict=True))
    p_values = {cell: _p_value(*cell) for cell in set(counts)}
    result = both[["table", "setting", "method"]].assign(
        published=both["accuracy"],
        reproduced=both["accuracy_ours"],
        p_value=[float(f"{p_values[cell]:.6g}") for cell in counts],
        agrees=lambda frame: frame["p_value"] >= level,
        published_gap=both["gap"],
        reproduced_gap=both["gap_ours"],
        gap_agrees=(both["gap"] == both["gap_ours"]).where(both["gap"] != ""),
    )
    write_frame(output, result)


def gap_values(source: str, published: str, output: str) -> None:
    """Each printed value of Tables 1-3 beside the exact one."""
    keys, theirs = ["H", "n", "p", "lambda_r0"], read_frame(published)
    names = list(theirs.loc[:, "psi":].columns)
    printed = theirs.melt(["table", "setting", *keys], names, "quantity", "published")
    exact = read_frame(source).melt(keys, names, "quantity", "exact").drop_duplicates()
    both = printed.astype({"lambda_r0": float}).merge(exact.astype({"lambda_r0": float}))
    write_frame(output, both.sort_values(["table", "setting"], kind="stable"))


def _setting(row: dict) -> Setting:
    spec = {key: row[key] for key in ("n", "p", "r0", "lambda_r0")}
    name, _, value = row["variant"].partition("=")
    if name:
        spec |= {"entries": value} if name == "dist" else {name: float(value)}
    return Setting.from_spec(spec | {"noise": PAPER_LAWS[row["H"]]})


def _p_value(published: float, reproduced: float, replicates: int) -> float:
    rows = ((published, PUBLISHED_REPLICATES), (reproduced, replicates))
    return fisher_exact([[round(x * size), size - round(x * size)] for x, size in rows]).pvalue
