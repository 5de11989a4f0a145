"""An estimator of one's own. own_study.yaml in this folder uses it."""

from rankgap import Selection, Spectrum, method


@method("twice_the_mean", batched=True)
def twice_the_mean(spectrum: Spectrum, max_rank: int, *, times: float = 2.0) -> Selection:
    """Count the eigenvalues above a multiple of their mean."""
    mean = spectrum.values.sum(axis=-1, keepdims=True) / spectrum.p
    return Selection.leading_run(spectrum.leading(max_rank), times * mean)
