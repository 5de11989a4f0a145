"""The gap conditions against the weakest spike (the rank paper's Figures 1-5)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rankgap.report.plots.grid import add_panels, grid_shape
from rankgap.report.plots.style import (
    BLUE,
    GREEN,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    plain,
    styled_figure,
)
from rankgap.theory.gaps import Regime, beta, g

CONSTANT_PENALTIES = (
    ("aic", "AIC", "0.35", "o"),
    ("bic", "BIC", GREEN, "s"),
    ("ic1", "PC$_1$, IC$_1$", ORANGE, "^"),
    ("ic2", "PC$_2$, IC$_2$", PURPLE, "v"),
    ("ic3", "PC$_3$, IC$_3$", SKY, "D"),
)


def draw_conditions(
    axes: Axes, regime: Regime, spikes: Sequence[float], *, constant: bool = True, gic: bool = True
) -> None:
    """Signal and noise terms with the constant penalties, GIC's two, or all of them."""
    n, p = regime.n, regime.p
    x = np.linspace(min(regime.lambda_b, *spikes), max(regime.lambda_b * 1.5, *spikes) * 1.1, 201)
    signal, edge, flat = regime.component(x), regime.edge, np.ones_like(x)
    axes.plot(x, g(signal.u), color=VERMILION, lw=2, label=r"signal $g(\psi_{r_0}/\mu_H)$")
    axes.plot(x, g(edge.u) * flat, color=BLUE, lw=2, label=r"noise $g(b/\mu_H)$")
    if gic:
        label = r"GIC $2\kappa(\psi_{r_0}/\mu_H)$"
        axes.plot(x, beta("gic", n, p, signal.kappa), ":", color=VERMILION, lw=1.8, label=label)
        label = r"GIC $2\kappa(b/\mu_H)$"
        axes.plot(x, beta("gic", n, p, edge.kappa) * flat, "--", color=BLUE, label=label)
    for index, (name, label, colour, marker) in enumerate(CONSTANT_PENALTIES if constant else ()):
        style = {"color": colour, "marker": marker, "markevery": (5 + 7 * index, 35)}
        axes.plot(x, beta(name, n, p) * flat, lw=0.8, label=label, **style)  # type: ignore[arg-type]
    axes.set(xlabel=r"weakest spike $\lambda_{r_0}$", ylabel="gain or penalty")
    axes.set(xlim=(x[0], x[-1]), ylim=(0, None))


def regime_title(law: str, n: int, p: int) -> str:
    return f"{plain(law)}, $n$ = {n}, $p$ = {p}, $c$ = {p / n:.3g}"


def explained(regime: Regime, spikes: Sequence[float]) -> Figure:
    """The constant penalties above GIC's, with the spikes for which GIC is consistent shaded."""
    with styled_figure(6.5, 5.5) as figure:
        upper, lower = figure.subplots(2, 1)
        draw_conditions(upper, regime, spikes, gic=False)
        draw_conditions(lower, regime, spikes, constant=False)
        upper.set_title("A criterion is consistent where its line lies between noise and signal")
        lower.set_title(
            "GIC needs the dotted curve below the signal, the dashed line above the noise"
        )
        if start := regime.weakest_spike("gic"):
            lower.axvspan(start, lower.get_xlim()[1], color="0.93", lw=0, label="GIC is consistent")
        for axes in (upper, lower):
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return figure


def panels(regimes: Mapping[tuple[str, Regime], Sequence[float]]) -> Figure:
    """One panel for each (law's name, regime), wide enough for its spikes."""
    rows, columns = grid_shape(len(regimes))
    with styled_figure(max(3.3 * columns, 6), 2.8 * rows + 0.6) as figure:
        for axes, ((law, regime), spikes) in zip(
            add_panels(figure, len(regimes)), regimes.items(), strict=True
        ):
            draw_conditions(axes, regime, spikes)
            axes.set_title(regime_title(law, regime.n, regime.p))
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
        return figure
