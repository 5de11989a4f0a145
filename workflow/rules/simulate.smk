SETTING = "{H}/c{c}/lambda{lambda_r0}/{setting}"
# The library's batched methods take milliseconds. A user's may start R.
QUICK = not simulations.has_own_batched


rule draw_noise:
    """Noise spectra, shared by the settings that differ only in their spikes."""
    input:
        unpack(simulations.noise_inputs),
    output:
        f"{WORK}/noise/{{H}}/c{{c}}/{{setting}}/{{chunk}}.npy",
    log:
        "results/work/logs/noise-{H}-{c}-{setting}-{chunk}.log",
    priority: 2
    group:
        heavy("noise", "draw_noise")
    localrule: cluster.inside
    resources:
        **simulations.resources("spectra"),
    run:
        simulations.draw_noise(Job(input, output, log, wildcards))


rule draw_spectra:
    input:
        unpack(simulations.spectra_inputs),
    output:
        f"{WORK}/spectra/{SETTING}/{{chunk}}.npz",
    log:
        "results/work/logs/spectra-{H}-{c}-{lambda_r0}-{setting}-{chunk}.log",
    priority: 1
    group:
        heavy("spectra", "draw_spectra")
    localrule: cluster.inside
    resources:
        **simulations.resources("spectra"),
    run:
        simulations.draw_spectra(Job(input, output, log, wildcards))


rule draw_matrices:
    input:
        unpack(simulations.matrices_inputs),
    output:
        f"{WORK}/{{store}}/{SETTING}/{{chunk}}.npz",
    log:
        "results/work/logs/{store}-{H}-{c}-{lambda_r0}-{setting}-{chunk}.log",
    priority: 1
    group:
        heavy("matrices", "draw_matrices")
    localrule: cluster.inside
    resources:
        **simulations.resources("matrices"),
    run:
        simulations.draw_matrices(Job(input, output, log, wildcards))


rule estimate_ranks:
    """One method on one setting, with all the replicates in one call."""
    input:
        unpack(simulations.rank_inputs),
    output:
        f"{WORK}/ranks/{{source}}/{SETTING}/{{method}}/{{chunk}}.npy",
    log:
        "results/work/logs/{method}-{source}-{H}-{c}-{lambda_r0}-{setting}-{chunk}.log",
    group:
        None if QUICK else heavy("ranks", "estimate_ranks")
    localrule: QUICK or cluster.inside
    resources:
        **simulations.rank_resources(),
    run:
        simulations.estimate(Job(input, output, log, wildcards))


rule estimate_slow_ranks:
    """A method that takes one replicate at a time, or draws the rows again."""
    input:
        unpack(simulations.rank_inputs),
    output:
        f"{WORK}/slow_ranks/{{source}}/{SETTING}/{{method}}/{{chunk}}.npy",
    log:
        "results/work/logs/{method}-{source}-{H}-{c}-{lambda_r0}-{setting}-{chunk}.log",
    group:
        heavy("slow_ranks", "estimate_slow_ranks")
    localrule: cluster.inside
    resources:
        **simulations.rank_resources(),
    run:
        simulations.estimate(Job(input, output, log, wildcards))
