"""The plan of the draws and estimates: their files, what each reads, and what each costs."""

from functools import cache
from typing import Any

from rankgap.core.spectrum import BOTH_SPECTRA
from rankgap.methods.registry import find
from rankgap.simulate.setting import Setting
from scripts.chunks import Cost, cover, resources, span, work_folder
from scripts.stamps import method_stamp, stamp
from scripts.studies import Case, Run, Table

ROW_METHOD_PASSES = 8


class Simulations:
    """Answers the rules' questions about a job, given its wildcards."""

    def __init__(self, tables: list[Table], seed: int, chunk_seconds: float) -> None:
        self.seed, self.chunk_seconds, self.work = seed, chunk_seconds, work_folder(seed)
        self.runs = {run.label: run for table in tables for run, _ in table.runs}
        self.settings: dict[str, Setting] = {}
        for table in tables:
            for case in table.cases:
                self.settings[case.setting.key] = case.setting
                self.settings[case.setting.noise_key] = case.setting
        # Folders fill while the run goes on, and the plan must not move with them.
        self._cover = cache(cover)
        self._stamp = cache(self._stamp)  # type: ignore[method-assign]

    def _stamp(self, script: str) -> str:
        return stamp(script, script)

    def _row_stamps(self, setting: Setting) -> list[str]:
        """Missing cells are filled with the help of auto."""
        filler = [method_stamp("auto")] if setting.has_holes else []
        return [self._stamp("draw_matrices"), *filler]

    # Files

    @staticmethod
    def _place(case: Case) -> str:
        s = case.setting
        return f"{case.law}/c{s.p / s.n:.4g}/lambda{s.weakest or 0:g}/{s.key}"

    def _noise_folder(self, law: str, setting: Setting) -> str:
        return f"{self.work}/noise/{law}/c{setting.p / setting.n:.4g}/{setting.noise_key}"

    @staticmethod
    def _source(table: Table, case: Case, run: Run) -> str:
        """Where the method reads from: "spectra", "matrices", or "rows" that it redraws."""
        method = find(run.method)
        if table.draws == "eigenvalues":
            return "spectra" if case.setting.has_shortcut else "eigenvalues"
        return "matrices" if method.reads in BOTH_SPECTRA else "rows"

    def ranks(self, table: Table, case: Case, run: Run, replicates: int) -> list[str]:
        """The files that hold one cell's ranks."""
        source, place = self._source(table, case, run), self._place(case)
        stage = "ranks" if find(run.method).batched and source != "rows" else "slow_ranks"
        folder = f"{self.work}/{stage}/{source}/{place}/{run.label}"
        first = {
            "spectra": self._noise_folder(case.law, case.setting),
            "rows": folder,
        }.get(source, f"{self.work}/matrices/{place}")
        cost = self._cost(source, case.setting)
        chunks = self._cover(first, replicates, cost, self.chunk_seconds)
        return [f"{folder}/{chunk}.npy" for chunk in chunks]

    def files(self, tables: list[Table]) -> list[str]:
        """The ranks of these tables, and the stamps of all the jobs that lead to them."""
        files = []
        for table in tables:
            for case in table.cases:
                for run, replicates in table.runs:
                    source = self._source(table, case, run)
                    files += self.ranks(table, case, run, replicates)
                    files += self._estimate_stamps(run) + self._draw_stamps(source, case.setting)
        return list(dict.fromkeys(files))

    def _estimate_stamps(self, run: Run) -> list[str]:
        return [self._stamp("estimate"), method_stamp(run.method)]

    def _draw_stamps(self, source: str, setting: Setting) -> list[str]:
        return [self._stamp("draw_spectra")] if source == "spectra" else self._row_stamps(setting)

    # Inputs

    def noise_inputs(self, wildcards: Any) -> list[str]:
        return self._draw_stamps("spectra", self.setting(wildcards))

    def spectra_inputs(self, wildcards: Any) -> str:
        return f"{self._noise_folder(wildcards.H, self.setting(wildcards))}/{wildcards.chunk}.npy"

    def matrices_inputs(self, wildcards: Any) -> list[str]:
        return self._draw_stamps("matrices", self.setting(wildcards))

    def rank_inputs(self, w: Any) -> dict[str, list[str]]:
        stamps = self._estimate_stamps(self.runs[w.method])
        if w.source == "rows":
            return {"stamps": stamps + self._row_stamps(self.setting(w)), "drawn": []}
        stage = "spectra" if w.source == "spectra" else "matrices"
        drawn = f"{self.work}/{stage}/{w.H}/c{w.c}/lambda{w.lambda_r0}/{w.setting}/{w.chunk}.npz"
        return {"stamps": stamps, "drawn": [drawn]}

    # Arguments and resources

    def setting(self, wildcards: Any) -> Setting:
        return self.settings[wildcards.setting]

    def draw(self, wildcards: Any) -> tuple[Setting, int, range]:
        return self.setting(wildcards), self.seed, span(wildcards.chunk)

    @staticmethod
    def _cost(source: str, setting: Setting) -> Cost:
        passes = ROW_METHOD_PASSES if source == "rows" else 1
        return Cost.of(setting, rows=source != "spectra", passes=passes)

    def resources(self, source: str | None = None) -> dict[str, Any]:
        return resources(lambda w: self._cost(source or w.source, self.setting(w)))
