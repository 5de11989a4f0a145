"""The `rankgap` command. Heavy imports wait inside the commands, so that --help is quick."""

import atexit
import gc
import sys

import typer

from rankgap.cli import counting, launch, planning, solving
from rankgap.cli.options import flag
from rankgap.errors import SPELLING, InputError

BAD_INPUT, FAILED = 2, 1

app = typer.Typer(
    help="How many factors, or principal components, does this data have?",
    epilog="Exit codes: 0 a result was printed, 1 the work failed, 2 the input cannot be used.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    counting.estimate,
    solving.fit,
    solving.compare,
    counting.lrt,
    planning.gaps,
    planning.methods,
):
    app.command()(command)
app.command(context_settings={"allow_extra_args": True, "allow_interspersed_args": False})(
    launch.reproduce
)


def main() -> None:
    # Imports make many objects and little garbage, and the exit need not search them.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    spelling = SPELLING.set(flag)
    try:
        app()
    except (InputError, MemoryError, OSError) as error:
        print(
            f"Error: {str(error) or 'Out of memory; use fewer rows or columns.'}", file=sys.stderr
        )
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    finally:
        SPELLING.reset(spelling)
