"""One table, as CSV and as LaTeX."""

from rankgap.core.files import write_text
from rankgap.report.study_tables import Layout

from .frames import read_frame, write_frame


def main(source: str, outputs: list[str], layout: Layout, kind: str, gap_table: str | None) -> None:
    rows = read_frame(source)
    if kind == "gaps":
        frame, tex = layout.gap_values(rows[rows["table"] == gap_table])
    elif kind == "overview":
        frame, tex = layout.overview(rows, verdicts=gap_table is not None)
    else:
        frame, tex = layout.measure(kind, rows)
    write_frame(outputs[0], frame)
    write_text(outputs[1], tex)
