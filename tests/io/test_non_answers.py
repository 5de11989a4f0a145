"""Non-answers are missing however a file words them, unless they are a step of the scale."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from rankgap.io.objects import as_table
from rankgap.io.read import read_table

AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def readings(codes, words, path):
    """The same answers from each kind of source that gives their order."""
    frame = pd.DataFrame(codes).add_prefix("Q")
    labels = {key: dict(enumerate(words, 1)) for key in frame}
    for form in ("{0} - {1}", "{1} ({0})"):
        frame.map(lambda k, form=form: form.format(k, words[k - 1])).to_csv(path, index=False)
        yield read_table(path)
    yield as_table(frame.apply(lambda x: pd.Categorical.from_codes(x - 1, words, ordered=True)))
    for write in (pyreadstat.write_sav, pyreadstat.write_dta):
        write(frame, path, variable_value_labels=labels)
        yield read_table(path)


def chosen(steps):
    return np.random.default_rng(0).integers(1, steps + 1, (80, 5))


@pytest.mark.parametrize(
    "word",
    [
        *("Don't know", "Don't know/Refused", "DK/NA", "N/A", "Not asked", "Inapplicable"),
        *("No opinion", "Can't choose", "Not sure", "(VOL) Refused", "I would rather not say"),
    ],
)
def test_a_non_answer_is_missing_and_named(tmp_path, word):
    codes = chosen(6)
    for table in readings(codes, [*AGREE, word], tmp_path / "data"):
        np.testing.assert_array_equal(table.values, np.where(codes == 6, np.nan, codes))
        (note,) = (str(note) for note in table.notes if word in str(note))
        assert note.endswith(f"as missing in {np.sum(codes == 6)} cells.")


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree,Disagree,No opinion,Agree,Strongly agree",
        "No,Don't know,Yes",
        "Not sure,Fairly sure,Very sure",
        "Does not apply,Applies a little,Applies fully",
        "No response,Partial response,Complete response",
        "Declined,Stayed the same,Improved",
    ],
)
def test_such_wording_can_be_a_step(tmp_path, scale):
    words = [*scale.split(","), "Refused"]
    codes = chosen(len(words))
    codes[:, 0] = np.maximum(codes[:, 0], 2)  # nobody chose this item's lowest step
    for table in readings(codes, words, tmp_path / "data"):
        np.testing.assert_array_equal(table.values, np.where(codes == len(words), np.nan, codes))


def test_a_scale_with_a_lowest_step_takes_no_other(tmp_path):
    codes, words = chosen(4), ["Not at all sure", "Fairly sure", "Very sure", "Not sure"]
    for table in readings(codes, words, tmp_path / "data"):
        np.testing.assert_array_equal(table.values, np.where(codes == 4, np.nan, codes))


def test_labels_on_some_values_only(tmp_path):
    codes = chosen(6)
    frame, path = pd.DataFrame(codes).add_prefix("Q"), tmp_path / "data.sav"
    labels = {key: {3: "Not sure", 6: "6. Refused"} for key in frame}
    pyreadstat.write_sav(frame, path, variable_value_labels=labels)
    np.testing.assert_array_equal(read_table(path).values, np.where(codes == 6, np.nan, codes))


def test_bare_words_are_named_too(read):
    codes = chosen(6)
    table = read(pd.DataFrame(np.array([*AGREE, "DK/NA"])[codes - 1]).add_prefix("Q").to_csv())
    np.testing.assert_array_equal(table.values, np.where(codes == 6, np.nan, codes))
    assert "'DK/NA' as missing" in str(table.notes[0])


@pytest.mark.parametrize(
    "labels",
    [{0: "Missing", 1: "Present"}, {1: "Does not apply", 2: "Somewhat", 3: "Mostly", 4: "Fully"}],
)
def test_a_lowest_step_that_sounds_like_a_non_answer_stays(tmp_path, labels):
    frame = pd.DataFrame(chosen(len(labels)) - 1.0 + min(labels)).add_prefix("Q")
    pyreadstat.write_sav(frame, tmp_path / "x", variable_value_labels=dict.fromkeys(frame, labels))
    np.testing.assert_array_equal(read_table(tmp_path / "x").values, frame)


def test_yes_and_no_beside_a_third_word():
    codes = np.minimum(chosen(6), 3) - 1
    frame = pd.DataFrame(np.array(["No", "Yes", "Not sure"])[codes]).add_prefix("Q")
    table = as_table(frame.assign(smoker=np.resize(["Yes", "No", "Former"], 80)))
    np.testing.assert_array_equal(table.values, np.where(codes == 2, np.nan, codes))
    assert set(table.others["smoker"]) == {"Yes", "No", "Former"}
