"""Opening a file: unpacking it, and telling its format by its first bytes."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import IO, Any

from rankgap.core.notes import Note
from rankgap.core.words import listing, quoted
from rankgap.errors import InputError, option
from rankgap.io.limits import check_bytes
from rankgap.io.notes import ChosenMember


class Format(StrEnum):
    TEXT = "text file"
    WORKBOOK = "workbook"
    PARQUET = "Parquet file"
    FEATHER = "Feather file"
    SPSS = "SPSS file"
    SPSS_PORTABLE = "SPSS portable file"
    STATA = "Stata file"
    SAS = "SAS file"
    SAS_TRANSPORT = "SAS transport file"
    NPY = ".npy array of numbers"
    NPZ = ".npz archive of numbers"
    MARKET = "Matrix Market file"
    HDF5 = "HDF5 file"
    TENX = "10x folder"
    PLINK = "PLINK .bed file"
    ZIP = "workbook or zip archive"
    GZIP = "gzip file"
    BZIP2 = "bzip2 file"
    XZ = "xz file"


_SIGNATURES = {
    Format.WORKBOOK: rb"\xd0\xcf\x11\xe0",
    Format.PARQUET: rb"PAR1\x15",  # a header may begin with the gene PAR1
    Format.FEATHER: rb"ARROW1\0",
    Format.SPSS: rb"\$FL[23]",
    Format.SPSS_PORTABLE: rb".{40}ASCII SPSS PORT FILE",
    Format.STATA: rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0",
    Format.SAS: rb"\0{12}\xc2\xea\x81\x60",
    Format.SAS_TRANSPORT: rb"HEADER RECORD\*{7}LIB",
    Format.NPY: rb"\x93NUMPY",
    Format.MARKET: rb"(?i)%%matrixmarket",
    Format.HDF5: rb"\x89HDF\r\n",
    Format.PLINK: rb"\x6c\x1b[\0\x01]",
    Format.ZIP: rb"PK\x03\x04",
    Format.GZIP: rb"\x1f\x8b",
    Format.BZIP2: rb"BZh\d1AY&SY",
    Format.XZ: rb"\xfd7zXZ\0",
}
_AS_CSV = "export the table as CSV"
_UNREAD = {
    rb"RD[ABX][23]\n|[XB]\n\0\0\0[\x02\x03]": ("R data (.rds or .RData)", "save it with write.csv"),
    rb"MATLAB \d": ("a MATLAB file", "save the matrix with writematrix"),
    rb"\x80[\x02-\x05]": ("a Python pickle, which can run code", "save it as Parquet or .npy"),
    rb"SQLite format 3": ("an SQLite database", _AS_CSV),
    rb"\0\x01\0\0Standard (Jet|ACE)": ("an Access database", _AS_CSV),
    rb"CDF[\x01\x02\x05]": ("a netCDF file", "save the matrix as .npy"),
    rb'(\xef\xbb\xbf)?\s*(\{\s*"[^"\n]*"\s*:|\[\s*[\[{])': ("JSON", _AS_CSV),
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": ("HTML or XML", _AS_CSV),
    rb"%PDF-": ("a PDF document", _AS_CSV),
    rb"\{\\rtf": ("an RTF document", _AS_CSV),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": ("an image", "give a table of numbers"),
    rb"##fileformat=VCF|BCF\x02": ("a VCF file", "convert it with plink --make-bed"),
    rb"\x6c\x1b[\x02-\x21]": ("a PLINK 2 .pgen file", "convert it with plink2 --make-bed"),
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": (
        "a tar, 7z, RAR or Zstandard archive",
        "unpack it first",
    ),
    rb"version https://git-lfs": ("a Git LFS pointer", "fetch the data with git lfs pull"),
}
_UNREAD_ZIPS = {
    "word/": "a Word document",
    "ppt/": "a PowerPoint file",
    "Index/Document.iwa": "an Apple Numbers file",
}
_UNPACKERS: dict[Format, Any] = {Format.GZIP: gzip, Format.BZIP2: bz2, Format.XZ: lzma}
_READ_IN_PLACE = (Format.NPY, Format.HDF5, Format.PLINK)
_NOT_DATA = re.compile(r"(?i)(^|/)(__MACOSX/|\.|readme|licen[cs]e)|/$|\.(pdf|docx?|html?|md)$")
_HEAD, _NESTING = 512, 4


@dataclass(frozen=True)
class Source:
    """A file, unpacked. Formats that are read in place have a `path`, others `raw` bytes."""

    format: Format
    raw: bytes = b""
    path: Path | None = None
    part: str | None = None
    """The worksheet or the array that the user asked for."""
    notes: tuple[Note, ...] = ()

    @property
    def file(self) -> Path | IO[bytes]:
        return self.path or io.BytesIO(self.raw)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn whatever the format's library raises on a damaged file into one line."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except Exception as error:
            cause = " ".join(str(error).split())[:120].rstrip(".")
            raise InputError(
                f"The file is not a readable {self.format} ({cause}); copy or save it again."
            ) from None


def open_source(path: str | Path, part: str | None) -> Source:
    """The file at `path`, or standard input for "-". `part` is a sheet or an archive's member."""
    try:
        source = replace(_opened(path), part=part)
    except OSError as error:
        raise InputError(
            f"Cannot read {str(path)!r} ({error.strerror}); give the path of a data file."
        ) from None
    for _ in range(_NESTING):
        with source.reading():
            if source.format is Format.ZIP:
                source = _unzipped(source)
            elif source.format in _UNPACKERS:
                raw = _drain(_UNPACKERS[source.format].open(source.file))
                source = replace(source, format=_format(raw), raw=raw)
    if source.format in (Format.ZIP, *_UNPACKERS):
        raise InputError("The file is an archive of archives; unpack it first.")
    if not (source.raw or source.path):
        name = "Standard input" if str(path) == "-" else repr(str(path))
        raise InputError(f"{name} is empty; give a table of numbers.")
    if source.part is not None and source.format not in (Format.WORKBOOK, Format.NPZ):
        raise InputError(f"The file is not a workbook or an archive; leave out {option('sheet')}.")
    return source


def beside(matrix: Path, *names: str) -> Path | None:
    """The file of a 10x folder that goes with its matrix, which may have a prefix as GEO's do."""
    prefix, found, _ = matrix.name.rpartition("matrix.mtx")
    paths = (matrix.with_name(f"{prefix}{name}.tsv{end}") for name in names for end in (".gz", ""))
    return next((path for path in paths if found and path.is_file()), None)


def _opened(name: str | Path) -> Source:
    if str(name) == "-":
        raw = _drain(sys.stdin.buffer)
        return Source(_format(raw), raw)
    path = Path(name)
    matrices = sorted(path.glob("*matrix.mtx*")) if path.is_dir() else [path]
    if len(matrices) == 1 and beside(matrices[0], "barcodes"):
        return Source(Format.TENX, path=matrices[0])
    with path.open("rb") as file:
        if path.is_file() and (format := _format(file.peek(_HEAD))) in _READ_IN_PLACE:
            return Source(format, path=path)
        check_bytes(path.stat().st_size)
        # After a peek, `file.read` would copy the whole file once more.
        raw = path.read_bytes() if path.is_file() else _drain(file)
    return Source(_format(raw), raw)


def _format(raw: bytes) -> Format:
    head = raw[:_HEAD]
    for format, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return format
    for signature, (kind, remedy) in _UNREAD.items():
        if re.match(signature, head, re.DOTALL):
            raise InputError(f"The file is {kind}, and is not read; {remedy}.")
    return Format.TEXT


def _drain(stream: Any) -> bytes:
    """All of a stream whose size is not known beforehand."""
    held = io.BytesIO()
    while chunk := stream.read(2**24):
        check_bytes(held.tell() + len(chunk))
        held.write(chunk)
    return held.getvalue()


def _unzipped(source: Source) -> Source:
    """What a zip file is, or else the data file in it."""
    with zipfile.ZipFile(source.file) as archive:
        names = archive.namelist()
        for start, kind in _UNREAD_ZIPS.items():
            if any(name.startswith(start) for name in names):
                raise InputError(f"The file is {kind}, and is not read; {_AS_CSV}.")
        book = "[Content_Types].xml" in names or "content.xml" in names
        if book or all(name.endswith(".npy") for name in names):
            check_bytes(sum(member.file_size for member in archive.infolist()))
            return replace(source, format=Format.WORKBOOK if book else Format.NPZ)
        files = [name for name in names if not _NOT_DATA.search(name)] or names
        name = member(files, source.part if len(files) > 1 else None)
        check_bytes(archive.getinfo(name).file_size)
        raw = archive.read(name)
    # With one file in the archive, the user's choice can only be a sheet of that file.
    part = source.part if len(files) == 1 and source.part != name else None
    notes = (ChosenMember(name, len(files)),) if len(files) > 1 else ()
    return Source(_format(raw), raw, part=part, notes=source.notes + notes)


def member(names: list[str], wanted: str | None) -> str:
    """The only member of an archive, or the one that the user names."""
    found = [name for name in names if wanted in (name, PurePosixPath(name).name)]
    if len(found) == 1 or (len(names) == 1 and wanted is None):
        return (found or names)[0]
    raise InputError(
        f"The archive holds {listing([quoted(name) for name in names])}; "
        f"choose one with {option('sheet')}."
    )
