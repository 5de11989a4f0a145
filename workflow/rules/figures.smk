localrules:
    plot_example,
    plot_gap_conditions,
    plot_accuracy,
    plot_heat_map,
    plot_reproduction,


rule plot_example:
    input:
        rank_paper.figure_stamp,
    output:
        figure("figure_1", "gap_conditions", "Rank paper"),
    log:
        "results/work/logs/figure_1.log",
    run:
        run_script("plot_rank.example", log, list(output), rank_paper.regime, rank_paper.spikes)


rule plot_gap_conditions:
    input:
        folder_stamp("plot_rank"),
    output:
        figure("{folder}{name}", "gap_conditions"),
    log:
        "results/work/logs/{folder}{name}.log",
    wildcard_constraints:
        name=one_of("gap_figures"),
    run:
        table = folders[wildcards.folder].gap_figures[wildcards.name]
        run_script("plot_rank.gap_conditions", log, list(output), table)


rule plot_accuracy:
    input:
        "results/{folder}accuracy.csv",
        folder_stamp("plot_rank"),
    output:
        figure("{folder}table_{name}_accuracy", "curves"),
    log:
        "results/work/logs/{folder}table_{name}_accuracy.log",
    run:
        table = folders[wildcards.folder].curves[wildcards.name]
        run_script("plot_rank.curves", log, input[0], list(output), table)


rule plot_heat_map:
    input:
        "results/{folder}accuracy.csv",
        folder_stamp("plot_rank"),
    output:
        figure("{folder}{name}_heat_map", "heat_map"),
    log:
        "results/work/logs/{folder}{name}_heat_map.log",
    run:
        own = folders[wildcards.folder].heat_maps[wildcards.name]
        run_script("plot_rank.heat_map", log, input[0], list(output), own)


rule plot_reproduction:
    input:
        "results/reproduction.csv",
        rank_paper.figure_stamp,
    output:
        figure("reproduction", "reproduction", "Rank paper"),
    log:
        "results/work/logs/plot_reproduction.log",
    run:
        run_script("plot_rank.reproduction", log, input[0], list(output))
