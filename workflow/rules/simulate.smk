SETTING = "{H}/c{c}/lambda{lambda_r0}/{setting}"


rule draw_noise:
    """Noise spectra, shared by the settings that differ only in their spikes."""
    input:
        simulations.noise_inputs,
    output:
        WORK + "/noise/{H}/c{c}/{setting}/{chunk}.npy",
    log:
        "results/work/logs/noise-{H}-{c}-{setting}-{chunk}.log",
    priority: 2
    resources:
        **simulations.resources("spectra"),
    run:
        run_script("draw_spectra.noise", log, output[0], *simulations.draw(wildcards))


rule draw_spectra:
    input:
        simulations.spectra_inputs,
    output:
        WORK + "/spectra/" + SETTING + "/{chunk}.npz",
    log:
        "results/work/logs/spectra-{H}-{c}-{lambda_r0}-{setting}-{chunk}.log",
    priority: 1
    resources:
        **simulations.resources("spectra"),
    run:
        run_script("draw_spectra.spikes", log, input[0], output[0], *simulations.draw(wildcards))


rule draw_matrices:
    input:
        simulations.matrices_inputs,
    output:
        WORK + "/matrices/" + SETTING + "/{chunk}.npz",
    log:
        "results/work/logs/matrices-{H}-{c}-{lambda_r0}-{setting}-{chunk}.log",
    priority: 1
    resources:
        **simulations.resources("matrices"),
    run:
        run_script("draw_matrices.main", log, output[0], *simulations.draw(wildcards))


rule estimate_ranks:
    """One method on one setting. All replicates go in one call, which takes milliseconds."""
    input:
        unpack(simulations.rank_inputs),
    output:
        WORK + "/ranks/{source}/" + SETTING + "/{method}/{chunk}.npy",
    log:
        "results/work/logs/{method}-{source}-{H}-{c}-{lambda_r0}-{setting}-{chunk}.log",
    localrule: True
    run:
        run_script(
            "estimate.main",
            log,
            list(input.drawn),
            output[0],
            wildcards.source,
            simulations.runs[wildcards.method],
            ESTIMATORS,
            *simulations.draw(wildcards),
        )


# Methods that take one replicate at a time, or redraw the rows, are worth a cluster job.
use rule estimate_ranks as estimate_slow_ranks with:
    output:
        WORK + "/slow_ranks/{source}/" + SETTING + "/{method}/{chunk}.npy",
    localrule: False
    resources:
        **simulations.resources(),
