"""The gap conditions against the weakest spike (the rank paper's Figures 1-5)."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rankgap.report.plots.grid import PAGE_WIDTH, add_panels, grid_shape, legend_columns
from rankgap.report.plots.labels import Labels, for_plot
from rankgap.report.plots.style import method_colour, styled_figure
from rankgap.theory.gaps import Regime, beta, g

CONSTANT_PENALTIES = {
    ("aic",): "o",
    ("bic",): "s",
    ("pc1", "ic1"): "^",
    ("pc2", "ic2"): "v",
    ("pc3", "ic3"): "D",
}


def draw_conditions(
    axes: Axes,
    regime: Regime,
    spikes: Sequence[float],
    labels: Labels,
    *,
    constant: bool = True,
    gic: bool = True,
) -> None:
    """Signal and noise terms with the constant penalties, GIC's two, or all of them."""
    n, p = regime.n, regime.p
    x = np.linspace(min(regime.lambda_b, *spikes), max(regime.lambda_b * 1.5, *spikes) * 1.1, 201)
    signal, edge, flat = regime.component(x), regime.edge, np.ones_like(x)
    # Colours are the methods', so the two terms that they are compared with have none.
    axes.plot(x, g(signal.u), color="0.15", lw=2.2, label=r"signal $g(\psi_{r_0}/\mu_H)$")
    axes.plot(x, g(edge.u) * flat, color="0.15", lw=2.2, ls="-.", label=r"noise $g(b/\mu_H)$")
    if gic:
        name, colour = for_plot(labels.method("gic")), method_colour("gic")
        label = name + r" $2\kappa(\psi_{r_0}/\mu_H)$"
        axes.plot(x, beta("gic", n, p, signal.kappa), ":", color=colour, lw=1.8, label=label)
        label = name + r" $2\kappa(b/\mu_H)$"
        axes.plot(x, beta("gic", n, p, edge.kappa) * flat, "--", color=colour, label=label)
    for index, (names, marker) in enumerate(CONSTANT_PENALTIES.items() if constant else ()):
        axes.plot(
            x,
            beta(names[-1], n, p) * flat,
            lw=0.8,
            label=for_plot(", ".join(map(labels.method, names))),
            color=method_colour(names[-1]),
            marker=marker,
            markevery=(5 + 7 * index, 35),
        )
    axes.set(
        xlabel=for_plot(labels.axis("lambda_r0")), ylabel=for_plot(labels.key("gain_or_penalty"))
    )
    axes.set(xlim=(x[0], x[-1]), ylim=(0, None))


def _setting(law: str, regime: Regime, labels: Labels) -> str:
    sizes = {"n": regime.n, "p": regime.p, "c": float(f"{regime.c:.3g}")}
    return for_plot(", ".join([labels.value(law), *labels.pairs(sizes)]))


def explained(law: str, regime: Regime, spikes: Sequence[float], labels: Labels) -> Figure:
    """The constant penalties above GIC's, with the spikes for which GIC is consistent shaded."""
    with styled_figure(PAGE_WIDTH, 5.5) as figure:
        upper, lower = figure.subplots(2, 1)
        figure.suptitle(f"Noise {_setting(law, regime, labels)}")
        draw_conditions(upper, regime, spikes, labels, gic=False)
        draw_conditions(lower, regime, spikes, labels, constant=False)
        upper.set_title("A criterion is consistent where its line lies between noise and signal")
        lower.set_title("GIC needs its dotted curve below the signal, its dashes above the noise")
        if start := regime.weakest_spike("gic"):
            lower.axvspan(start, lower.get_xlim()[1], color="0.93", lw=0, label="GIC is consistent")
        for axes in (upper, lower):
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return figure


def panels(regimes: Mapping[tuple[str, Regime], Sequence[float]], labels: Labels) -> Figure:
    """One panel for each (law's name, regime), wide enough for its spikes."""
    with styled_figure(PAGE_WIDTH, 2.5 * grid_shape(len(regimes), 2.1)[0] + 0.6) as figure:
        for axes, ((law, regime), spikes) in zip(
            add_panels(figure, len(regimes), 2.1), regimes.items(), strict=True
        ):
            draw_conditions(axes, regime, spikes, labels)
            axes.set_title(_setting(law, regime, labels), size="small", wrap=True)
        keys, names = axes.get_legend_handles_labels()
        figure.legend(keys, names, loc="outside lower center", ncols=legend_columns(names))
        return figure
