localrules:
    rank_methods,
    tabulate_calibration,
    plot_league,


rule rank_methods:
    input:
        unpack(leagues.league_inputs),
    output:
        report("results/{league}/league.csv", "../report/league.rst", category="{league}"),
    log:
        "results/work/logs/{league}/league.log",
    run:
        leagues.rank_methods(Job(input, output, log, wildcards))


rule tabulate_calibration:
    input:
        unpack(leagues.calibration_inputs),
    output:
        report("results/{league}/calibration.csv", "../report/league.rst", category="{league}"),
    log:
        "results/work/logs/{league}/calibration.log",
    run:
        leagues.tabulate_calibration(Job(input, output, log, wildcards))


rule plot_league:
    input:
        unpack(leagues.plot_inputs),
    output:
        figure("{league}/{name}", "league", "{league}"),
    log:
        "results/work/logs/{league}/plot-{name}.log",
    wildcard_constraints:
        name="league|calibration",
    run:
        leagues.plot(Job(input, output, log, wildcards))
