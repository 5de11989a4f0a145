"""The middle of a large file, which Arrow reads, comes out as the `csv` module would give it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankgap.errors import InputError
from rankgap.io import regular

ODD_CELLS = [
    *("", "NA", " NA", "nan", "n/a", "inf", "+5", ".5", "1.5", "1,5", "1.234,5", "0x10", "1e"),
    *("12%", "oops", '"7"', ' "7"', '"7', '"a\nb"', '"a\n1@2@3"', '5" pipe', "007", "é"),
]
ODD_LINES = [
    *("", "@@@", "NA@NA@NA@NA", "nan@nan@nan@nan", "1@2", "1@2@3@4@5", "# a remark"),
    *("Second group@@@", "More@@@\nname@a@b@c", " 1@2@3@4 ", "1@@3@4"),
]


def lines(sep, decimal, label, gap):
    rng = np.random.default_rng(0)
    rows = [
        [str(x).replace(".", decimal) for x in row] for row in rng.normal(size=(70, 4)).round(2)
    ]
    for i, row in enumerate(rows):
        row[0] = label.format(i) or row[0]
        if gap is not None and i % 3 == 0:
            row[1 + i % 2] = gap
    return [sep.join(row) for row in [["name", "a", "b", "c"], *rows]]


def outcome(read, content, decimal):
    try:
        table = read(content, decimal=decimal)
    except InputError as error:
        return str(error).replace(",", ".")  # it may quote a number as Python writes it
    return table.values.tobytes(), table.names, table.labels, list(map(str, table.notes))


@given(
    st.sampled_from([(",", "."), (", ", "."), (";", ","), ("\t", "."), (" ", "."), ("|", ",")]),
    st.sampled_from(["", "s{}", '"s {}"', "{}", "{:04}"]),
    st.sampled_from([None, "", "NA", "-"]),
    st.sampled_from(["\n", "\r\n"]),
    st.lists(
        st.tuples(st.integers(30, 70), st.integers(1, 3), st.sampled_from(ODD_CELLS)), max_size=2
    ),
    st.lists(st.tuples(st.integers(30, 70), st.sampled_from(ODD_LINES)), max_size=1),
    st.integers(1, 300),
)
def test_blocks_change_nothing(read, in_blocks, marks, label, gap, end, cells, extra, size):
    sep, decimal = marks
    rows = [row.split("@") for row in lines("@", decimal, label, gap)]
    for i, j, cell in cells:
        rows[i][j] = cell
    for i, line in extra:
        rows.insert(i, [line])
    content = "".join("@".join(row) + end for row in rows).replace("@", sep)
    whole = outcome(read, content, decimal)
    with in_blocks(size, head=300):
        assert outcome(read, content, decimal) == whole


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (", ", "."), (";", ","), (" ", ".")])
@pytest.mark.parametrize("label", ["", '"s {}"'])
@pytest.mark.parametrize("gap", [None, "NA", "."])
def test_ordinary_blocks_go_to_arrow(read, in_blocks, monkeypatch, sep, decimal, label, gap):
    parts, own = [], regular.Columns.read

    def watched(columns, block):
        parts.append(own(columns, block))
        return parts[-1]

    monkeypatch.setattr(regular.Columns, "read", watched)
    with in_blocks(300, head=300):
        read("\r\n".join(["Title", "", *lines(sep, decimal, label, gap), "Source: us"]))
    assert len(parts) > 2
    assert None not in parts
