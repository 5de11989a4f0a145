localrules:
    plot_example,
    plot_gap_conditions,
    plot_accuracy,
    plot_heat_map,
    plot_reproduction,


rule plot_example:
    input:
        stamp=rank_paper.example_stamp,
    output:
        figure("figure_1", "gap_conditions", "Rank paper"),
    log:
        "results/work/logs/figure_1.log",
    run:
        rank_paper.plot_example(Job(input, output, log, wildcards))


rule plot_gap_conditions:
    input:
        unpack(folders.gap_figure_inputs),
    output:
        figure("{folder}{name}", "gap_conditions"),
    log:
        "results/work/logs/{folder}plot-{name}.log",
    wildcard_constraints:
        name=folders.pattern("gap_figures"),
    run:
        folders.plot_gap_conditions(Job(input, output, log, wildcards))


rule plot_accuracy:
    input:
        unpack(folders.curve_inputs),
    output:
        figure("{folder}{name}", "curves"),
    log:
        "results/work/logs/{folder}plot-{name}.log",
    wildcard_constraints:
        name=folders.pattern("curves"),
    run:
        folders.plot_accuracy(Job(input, output, log, wildcards))


rule plot_heat_map:
    input:
        unpack(folders.heat_map_inputs),
    output:
        figure("{folder}{name}", "heat_map"),
    log:
        "results/work/logs/{folder}plot-{name}.log",
    wildcard_constraints:
        name=folders.pattern("heat_maps"),
    run:
        folders.plot_heat_map(Job(input, output, log, wildcards))


rule plot_reproduction:
    input:
        stamp=rank_paper.reproduction_stamp,
        cells="results/reproduction.csv",
    output:
        figure("reproduction", "reproduction", "Rank paper"),
    log:
        "results/work/logs/plot_reproduction.log",
    run:
        rank_paper.plot_reproduction(Job(input, output, log, wildcards))
