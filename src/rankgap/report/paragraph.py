"""A methods paragraph for a paper, with the references that it cites."""

import math
from collections.abc import Mapping
from importlib.metadata import version

from rankgap.auto.notes import TookLogarithms
from rankgap.core.words import counted
from rankgap.factor.notes import FromIncompleteRows
from rankgap.methods.auto import Recommendation
from rankgap.pipeline import Answer, Prepared
from rankgap.pipeline.logarithms import OnLogarithms
from rankgap.prepare.covariates import Regressed
from rankgap.prepare.polychoric import LatentKinds
from rankgap.prepare.prepared import Dropped, DroppedRows
from rankgap.prepare.trends import Differenced, FredCodes, Transformed
from rankgap.report.solution import Solution

REFERENCES = {
    "Ahn & Horenstein, 2013": "Ahn, S. C., & Horenstein, A. R. (2013). Eigenvalue ratio test for "
    "the number of factors. Econometrica, 81(3), 1203-1227.",
    "Bai & Ng, 2002": "Bai, J., & Ng, S. (2002). Determining the number of factors in approximate "
    "factor models. Econometrica, 70(1), 191-221.",
    "Braeken & van Assen, 2017": "Braeken, J., & van Assen, M. A. L. M. (2017). An empirical "
    "Kaiser criterion. Psychological Methods, 22(3), 450-466.",
    "Browne & Cudeck, 1992": "Browne, M. W., & Cudeck, R. (1992). Alternative ways of assessing "
    "model fit. Sociological Methods & Research, 21(2), 230-258.",
    "Dempster et al., 1977": "Dempster, A. P., Laird, N. M., & Rubin, D. B. (1977). Maximum "
    "likelihood from incomplete data via the EM algorithm. Journal of the Royal Statistical "
    "Society, Series B, 39(1), 1-38.",
    "Golino et al., 2020": "Golino, H., Shi, D., Christensen, A. P., Garrido, L. E., Nieto, M. D., "
    "Sadana, R., Thiyagarajan, J. A., & Martinez-Molina, A. (2020). Investigating the performance "
    "of exploratory graph analysis and traditional techniques to identify the number of latent "
    "factors: A simulation and tutorial. Psychological Methods, 25, 292-320.",
    "Hendrickson & White, 1964": "Hendrickson, A. E., & White, P. O. (1964). Promax: A quick "
    "method for rotation to oblique simple structure. British Journal of Statistical Psychology, "
    "17(1), 65-70.",
    "Horn, 1965": "Horn, J. L. (1965). A rationale and test for the number of factors in factor "
    "analysis. Psychometrika, 30, 179-185.",
    "Jennrich & Sampson, 1966": "Jennrich, R. I., & Sampson, P. F. (1966). Rotation for simple "
    "loadings. Psychometrika, 31(3), 313-323.",
    "Kaiser, 1958": "Kaiser, H. F. (1958). The varimax criterion for analytic rotation in factor "
    "analysis. Psychometrika, 23, 187-200.",
    "Lawley & Maxwell, 1971": "Lawley, D. N., & Maxwell, A. E. (1971). Factor analysis as a "
    "statistical method (2nd ed.). Butterworths.",
    "Lorenzo-Seva et al., 2011": "Lorenzo-Seva, U., Timmerman, M. E., & Kiers, H. A. L. (2011). "
    "The Hull method for selecting the number of common factors. Multivariate Behavioral "
    "Research, 46(2), 340-364.",
    "Olsson, 1979": "Olsson, U. (1979). Maximum likelihood estimation of the polychoric "
    "correlation coefficient. Psychometrika, 44(4), 443-460.",
    "Onatski, 2010": "Onatski, A. (2010). Determining the number of factors from empirical "
    "distribution of eigenvalues. The Review of Economics and Statistics, 92(4), 1004-1016.",
    "Tucker & Lewis, 1973": "Tucker, L. R., & Lewis, C. (1973). A reliability coefficient for "
    "maximum likelihood factor analysis. Psychometrika, 38(1), 1-10.",
    "Velicer, 1976": "Velicer, W. F. (1976). Determining the number of components from the matrix "
    "of partial correlations. Psychometrika, 41, 321-327.",
}
METHODS = {
    "parallel": "parallel analysis (Horn, 1965)",
    "parallel_fa": "parallel analysis of common factors (after Horn, 1965)",
    "ekc": "the empirical Kaiser criterion (Braeken & van Assen, 2017)",
    "map": "the minimum average partial (Velicer, 1976)",
    "hull": "the Hull method (Lorenzo-Seva et al., 2011)",
    "ega": "exploratory graph analysis (Golino et al., 2020)",
    "ic2": "the IC2 criterion (Bai & Ng, 2002)",
    "ed": "the edge-distribution estimator (Onatski, 2010)",
    "er": "the eigenvalue ratio (Ahn & Horenstein, 2013)",
}
TRANSFORMS = {"diff": "first differences", "log": "logarithms", "logdiff": "log differences"}
ROTATIONS = {
    "oblimin": "direct oblimin, without Kaiser normalisation (Jennrich & Sampson, 1966)",
    "varimax": "varimax, with Kaiser normalisation (Kaiser, 1958)",
    "promax": "promax with power 4 and Kaiser normalisation (Hendrickson & White, 1964)",
}


def methods_paragraph(
    solution: Solution, best: Recommendation, answers: Mapping[str, Answer], prepared: Prepared
) -> tuple[str, list[str]]:
    """The paragraph and its references."""
    rows = prepared.observed.n if prepared.observed else solution.n
    sentences = [
        f"We analysed {rows:,} observations of {solution.p:,} variables with rankgap "
        f"{version('rankgap')}.",
        *_preparation(prepared, solution.extraction),
        _count(best),
        _other_counts(answers),
        *_solution(solution, int(best.rank)),
    ]
    text = " ".join(filter(None, sentences))
    return text, [reference for cited, reference in REFERENCES.items() if f"{cited})" in text]


def _preparation(prepared: Prepared, extraction: str) -> list[str]:
    """The steps that change what the numbers mean. The report lists all the others."""
    sentences = []
    for note in prepared.notes:
        match note:
            case FredCodes():
                sentences.append("Each series was transformed by its FRED code.")
            case Transformed(transform=transform):
                sentences.append(f"The variables entered as {TRANSFORMS[transform]}.")
            case OnLogarithms():
                sentences.append("The variables entered on a log scale that allows for depth.")
            case Differenced(logged=logged, steady=steady):
                logs = f", {logged:,} of them after taking logarithms" * bool(logged)
                which = f" other than {len(steady.labels):,} stationary ones" if steady else ""
                sentences.append(f"The variables{which} entered as first differences{logs}.")
            case Dropped(why=why, lines=lines):
                dropped = counted(len(lines.labels), f"{why} {lines.kind}")
                sentences.append(f"We left out {dropped}.")
            case DroppedRows(why=why, count=count):
                sentences.append(f"We left out {counted(count, f'{why} row')}.")
            case Regressed(terms=terms):
                sentences.append(f"We regressed out {', '.join(name for name, _ in terms)}.")
    if prepared.filled and prepared.observed:
        share = prepared.filled / math.prod(prepared.observed.shape)
        purpose = ", only to count the factors" * (extraction == "ml")
        sentences.append(
            f"Missing cells ({prepared.filled:,}, or {share:.1%}) were filled from a low-rank "
            f"model{purpose}."
        )
    return sentences


def _count(best: Recommendation) -> str:
    rank, (low, high) = int(best.rank), best.plausible
    chance = best.probabilities[rank]
    sure = "above .99" if chance > 0.99 else f"{chance:.2f}".lstrip("0")
    spread = f"; {low} to {high} were plausible" * (low < high)
    found = f"{counted(rank, 'factor')} (probability {sure}{spread})"
    logs = " in the logarithms, though the solution is of the data as recorded"
    logs *= TookLogarithms() in best.notes
    return f"The default estimator of rankgap indicated {found}{logs}."


def _other_counts(answers: Mapping[str, Answer]) -> str:
    found = [
        f"{METHODS[name]} gave {'at least ' * answer.at_bound}{answer.rank}"
        for name, answer in answers.items()
        if name in METHODS and answer.rank is not None
    ]
    if not found:
        return ""
    return f"For comparison, {', '.join(found[:-1])}{' and ' * (len(found) > 1)}{found[-1]}."


def _solution(solution: Solution, rank: int) -> list[str]:
    if not solution.k:
        return [f"No {solution.noun}s were extracted."]
    kinds = next((note for note in solution.records if isinstance(note, LatentKinds)), None)
    matrix, judged = "Pearson correlations", "Fit was assessed"
    if kinds and kinds.binary + kinds.graded:
        matrix = f"{kinds.name} correlations (Olsson, 1979)"
        judged += ", on the Pearson correlations,"
    elif any(isinstance(note, FromIncompleteRows) for note in solution.records):
        matrix += ", estimated from the incomplete rows by the EM algorithm (Dempster et al., 1977)"
    elif not solution.scaled:
        matrix = "covariances"
    how = " by maximum likelihood (Lawley & Maxwell, 1971)" * (solution.extraction == "ml")
    chosen = "We chose to extract" if solution.k != rank else "We extracted"
    sentences = [f"{chosen} {counted(solution.k, solution.noun)}{how} from the {matrix}."]
    if solution.rotation != "none":
        sentences.append(f"The rotation was {ROTATIONS[solution.rotation]}.")
    sentences.append(
        f"The solution explained {solution.variance_explained.sum():.1%} of the variance."
    )
    if math.isfinite(solution.chi2):
        sentences.append(
            f"{judged} by the RMSEA (Browne & Cudeck, 1992) and the TLI (Tucker & Lewis, "
            f"1973): {solution.fit_text()}."
        )
    if solution.heywood:
        sentences.append(
            f"The solution was improper, with a Heywood case in "
            f"{counted(len(solution.heywood), 'variable')}."
        )
    return sentences + ["The solution did not converge."] * (not solution.converged)
