PAPER_KEYS = {case.setting.key for table in tables.get("", []) for case in table.cases}
LEAGUE_STAMP = stamps.stamp("league", "league", sorted(PAPER_KEYS))


def robustness_files():
    if "robustness/" not in folders:
        return []
    own = [LEAGUE_STAMP, *figure_files("robustness/league")]
    return folders["robustness/"].files() + own


rule rank_methods:
    input:
        "results/robustness/accuracy.csv",
        LEAGUE_STAMP,
    output:
        report("results/robustness/league.csv", "../report/league.rst", category="robustness"),
    log:
        "results/work/logs/league.log",
    localrule: True
    run:
        run_script("league.main", log, input[0], output[0], PAPER_KEYS)


rule plot_league:
    input:
        "results/robustness/accuracy.csv",
        "results/robustness/league.csv",
        lambda _: folders["robustness/"].stamp("plot_rank"),
    output:
        figure("robustness/league", "league", "robustness"),
    log:
        "results/work/logs/plot_league.log",
    localrule: True
    run:
        run_script("plot_rank.league", log, input[0], input[1], list(output), tables["robustness/"])
