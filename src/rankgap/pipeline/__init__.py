"""The one route from data and a request to ranks.

`prepare` makes data ready. `answer` runs the methods on the result, or on a bare spectrum, and
`recommend` runs only `auto`. `replicate_ranks` does what `answer` does for a study's replicates.
"""

from rankgap.pipeline.answers import Answer, answer, recommend, replicate_ranks, runs
from rankgap.pipeline.preparation import prepare
from rankgap.pipeline.request import Request
from rankgap.prepare.prepared import Prepared

__all__ = [
    "Answer",
    "Prepared",
    "Request",
    "answer",
    "prepare",
    "recommend",
    "replicate_ranks",
    "runs",
]
