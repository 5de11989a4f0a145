"""The plan of the draws and estimates: their files, what each reads, and what each costs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rankgap.methods.registry import find
from rankgap.simulate.setting import Setting
from rankgap.study.design import Case, Design, Run
from rankgap.study.draws import source_of
from rankgap.study.runs import is_ours

from .chunks import Cost, resources, span
from .jobs import Job
from .project import Project

ROW_METHOD_PASSES = 8
SECONDS_APART, SECONDS_BATCHED = 2e-3, 2e-5  # for a method on one stored spectrum
GUESS, SPARE = 2, 60  # seconds that a job of a user's method may take, and that it is allowed
STORES = {
    "spectra": "spectra",
    "eigenvalues": "matrices",
    "matrices": "matrices",
    "scaled": "scaled",
}


class Simulations:
    """Answers the rules' questions about a job, given its wildcards."""

    def __init__(self, project: Project, read_the_rest: Callable[[], object]) -> None:
        self._project, self._read_the_rest = project, read_the_rest
        self._runs: dict[str, Run] = {}
        self._settings: dict[str, Setting] = {}

    def add(self, design: Design) -> None:
        self._runs |= {run.key: run for run, _ in design.runs}
        for case in design.cases:
            self._settings[case.setting.key] = case.setting
            if case.setting.has_shortcut:
                self._settings[case.setting.noise_key] = case.setting

    def _setting(self, wildcards: Any) -> Setting:
        if wildcards.setting not in self._settings:
            self._read_the_rest()
        return self._settings[wildcards.setting]

    def _run(self, wildcards: Any) -> Run:
        if wildcards.method not in self._runs:
            self._read_the_rest()
        return self._runs[wildcards.method]

    # Files

    def ranks(self, design: Design) -> list[list[str]]:
        """The files that hold each cell's outcomes."""
        return [self._ranks(design, *cell) for cell in design.cells()]

    def _ranks(self, design: Design, case: Case, run: Run, replicates: int) -> list[str]:
        s, work, law = case.setting, self._project.work, case.law or case.setting.model
        source = source_of(design.draws, s, run)
        place = f"{law}/c{s.p / s.n:.4g}/lambda{s.weakest or 0:g}/{s.key}"
        stage = "ranks" if find(run.method).batched and source != "rows" else "slow_ranks"
        first = folder = f"{work}/{stage}/{source}/{place}/{run.key}"
        if source != "rows":
            drawn = f"{work}/{STORES[source]}/{place}"
            first = self._noise_folder(law, s) if source == "spectra" else drawn
        chunks = self._project.chunks(first, replicates, _cost(source, s))
        return [f"{folder}/{chunk}.npy" for chunk in chunks]

    def _noise_folder(self, law: str, setting: Setting) -> str:
        return f"{self._project.work}/noise/{law}/c{setting.p / setting.n:.4g}/{setting.noise_key}"

    # Inputs

    def noise_inputs(self, _: Any) -> dict[str, str]:
        return {"stamp": self._project.stamp("draw_noise")}

    def spectra_inputs(self, w: Any) -> dict[str, str]:
        noise = f"{self._noise_folder(w.H, self._setting(w))}/{w.chunk}.npy"
        return {"stamp": self._project.stamp("draw_spectra"), "noise": noise}

    def matrices_inputs(self, w: Any) -> dict[str, str]:
        return {"stamp": self._project.stamp(f"draw_matrices-{_kind(self._setting(w))}")}

    def rank_inputs(self, w: Any) -> dict[str, Any]:
        unit = f"estimate-{self._run(w).key}"
        if w.source == "rows":
            return {"stamp": self._project.stamp(f"{unit}-{_kind(self._setting(w))}"), "drawn": []}
        place = f"{w.H}/c{w.c}/lambda{w.lambda_r0}/{w.setting}"
        drawn = f"{self._project.work}/{STORES[w.source]}/{place}/{w.chunk}.npz"
        return {"stamp": self._project.stamp(unit), "drawn": [drawn]}

    # Costs

    def resources(self, source: str) -> dict[str, Any]:
        return resources(lambda w: _cost(source, self._setting(w)))

    def rank_resources(self) -> dict[str, Any]:
        def cost(w: Any) -> Cost:
            known = _cost(w.source, self._setting(w))
            unknown = not is_ours(find(self._run(w).method).function)
            return replace(known, seconds=known.seconds + unknown * SPARE / len(span(w.chunk)))

        return resources(cost)

    def noise_seconds(self, w: Any) -> float:
        return _cost("spectra", self._setting(w)).seconds * len(span(w.chunk))

    def spectra_seconds(self, w: Any) -> float:
        s = self._setting(w)
        return (1e-4 + 1e-9 * s.r0 * min(s.n, s.p) ** 2) * len(span(w.chunk))

    def matrices_seconds(self, w: Any) -> float:
        return _cost("matrices", self._setting(w)).seconds * len(span(w.chunk))

    def rank_seconds(self, w: Any) -> float:
        method = find(self._run(w).method)
        each = SECONDS_BATCHED if method.batched else SECONDS_APART
        each = _cost("rows", self._setting(w)).seconds if w.source == "rows" else each
        return max(each * len(span(w.chunk)), 0 if is_ours(method.function) else GUESS)

    @property
    def has_own_batched(self) -> bool:
        """Whether `estimate_ranks` may be heavy: only the library's methods are known not to be."""
        methods = (find(run.method) for run in self._runs.values())
        return any(method.batched and not is_ours(method.function) for method in methods)

    # Jobs

    def _draw(self, job: Job) -> tuple[Setting, int, range]:
        return self._setting(job.wildcards), self._project.seed, span(job.wildcards.chunk)

    def draw_noise(self, job: Job) -> None:
        from ..scripts import draw_spectra

        job.run(draw_spectra.noise, job.outputs[0], *self._draw(job))

    def draw_spectra(self, job: Job) -> None:
        from ..scripts import draw_spectra

        job.run(draw_spectra.spikes, job.inputs("noise")[0], job.outputs[0], *self._draw(job))

    def draw_matrices(self, job: Job) -> None:
        from ..scripts import draw_matrices

        scale = job.wildcards.store == "scaled"
        job.run(draw_matrices.main, job.outputs[0], *self._draw(job), scale=scale)

    def estimate(self, job: Job) -> None:
        from ..scripts import estimate

        source, run = job.wildcards.source, self._run(job.wildcards)
        job.run(estimate.main, job.inputs("drawn"), job.outputs[0], source, run, *self._draw(job))


def _kind(setting: Setting) -> str:
    """Settings of one kind share a stamp. Flaws are in it, as filling cells runs `auto`."""
    return "-".join([setting.model, *setting.flaws])


def _cost(source: str, setting: Setting) -> Cost:
    passes = ROW_METHOD_PASSES if source == "rows" else 1
    return Cost.of(setting, rows=source != "spectra", passes=passes)
