"""The list of methods, for `rankgap methods`."""

from typing import Any

from rankgap.methods.registry import METHODS, QUESTIONS, in_order
from rankgap.report.display import Page, Report


class Catalogue(Report):
    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "method": method.name,
                "question": method.question,
                "summary": method.summary,
                "needs": str(method.needs),
                "assumes": method.assumes,
                "good_for": method.good_for,
                "default": bool(method.default),
                "returns_zero": method.returns_zero,
                "options": method.options,
            }
            for method in in_order(METHODS.values())
        ]

    def page(self) -> Page:
        lines = [
            [
                row["method"] + "*" * (not row["default"]),
                *(row[key] for key in ("question", "needs", "assumes", "good_for")),
            ]
            for row in self.rows()
        ]
        notes = [f"{kind}: {question}" for kind, question in QUESTIONS.items()]
        header = ("method", "kind", "needs", "assumes", "good for")
        return Page(
            f"{len(lines)} methods", (), header, lines, ["*: runs only when asked for.", *notes]
        )
