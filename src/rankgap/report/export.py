"""A folder of CSV files that is safe to open in a spreadsheet, and safe to write again."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pandas import DataFrame, Series

from rankgap.core.files import atomic, write_text
from rankgap.errors import InputError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
DIGESTS = "sha256"  # the key under which the JSON file lists the tables that were written


def write_tables(
    folder: str | os.PathLike[str],
    tables: Mapping[str, DataFrame | Series | None],
    title: str,
    facts: Mapping[str, Any],
) -> None:
    """Write NAME.csv for each table, and TITLE.json with the facts and the tables' digests.

    A file is replaced, or removed if its table is now None, only if those digests show that it is
    as an earlier call left it. Otherwise nothing is written.
    """
    folder = Path(folder)
    check_folder(folder)
    contents = {f"{name}.csv": _csv(table) for name, table in tables.items() if table is not None}
    record = folder / f"{title}.json"
    earlier = _digests(record)
    present = [path for name in tables if (path := folder / f"{name}.csv").exists()]
    ours = [path for path in present if path.is_file() and _digest(path.read_bytes()) in earlier]
    for path in present:
        if path.name in contents and path not in ours:
            raise _in_the_way(path)
    folder.mkdir(parents=True, exist_ok=True)
    for path in ours:  # first, so that an interruption leaves no file that the record lacks
        path.unlink()
    digests = {name: _digest(content) for name, content in contents.items()}
    write_text(record, json.dumps({**facts, DIGESTS: digests}, indent=2, allow_nan=False) + "\n")
    for name, content in contents.items():
        with atomic(folder / name) as file:
            file.write(content)


def check_folder(folder: Path) -> None:
    """Refuse a place where no folder can be."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot write into {str(nearest)!r}, which is a file; name a folder.")


def _digests(record: Path) -> list[str]:
    if not record.exists():
        return []
    try:
        return list(json.loads(record.read_bytes())[DIGESTS].values())
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _in_the_way(record) from None


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"{str(path)!r} exists, and is not as rankgap wrote it; move it, or name another folder."
    )


def _csv(table: DataFrame | Series) -> bytes:
    frame = DataFrame(table).rename(index=_inert, columns=_inert)
    text = frame.rename_axis(list(map(_inert, frame.index.names))).to_csv(lineterminator="\r\n")
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _inert(label: Any) -> Any:
    """An apostrophe stops a spreadsheet from running a label as a formula."""
    return f"'{label}" if isinstance(label, str) and label.startswith(FORMULA_STARTS) else label


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
