"""Worded answers, and the columns that survey tools add."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from rankgap.errors import InputError
from rankgap.io.objects import as_table

ITEMS = tuple(f"Q{j}" for j in range(1, 7))
AGREE = "Strongly disagree/Disagree/Neither agree nor disagree/Agree/Strongly agree"
AGREE_7 = (
    "Strongly disagree/Disagree/Somewhat disagree/Neither agree nor disagree/"
    "Somewhat agree/Agree/Strongly agree"
)
SCALES = [
    AGREE,
    AGREE_7,
    "STRONGLY DISAGREE/DISAGREE/AGREE/STRONGLY AGREE",
    "Disagree/Undecided/Agree",
    "Disagree strongly/Disagree a little/Neutral; no opinion/Agree a little/Agree strongly",
    "Very dissatisfied/Dissatisfied/Neutral/Satisfied/Very satisfied",
    "Extremely unlikely/Somewhat unlikely/Neither likely nor unlikely/"
    "Somewhat likely/Extremely likely",
    "Very Inaccurate/Moderately Inaccurate/Neither Accurate Nor Inaccurate/"
    "Moderately Accurate/Very Accurate",
    "Not at all important/Slightly important/Moderately important/"
    "Very important/Extremely important",
    "Very unimportant/Unimportant/Neutral/Important/Very important",
    "Not interested/Somewhat interested/Interested/Very interested",
    "Definitely false/Mostly false/Mostly true/Definitely true",
    "Very difficult/Difficult/Neutral/Easy/Very easy",
    "Never/Rarely/Sometimes/Often/Always",
    "Never/Almost never/Sometimes/Fairly often/Very often",
    "Not at all/Several days/More than half the days/Nearly every day",
    "None of the time/A little of the time/Some of the time/Most of the time/All of the time",
    "Very slightly or not at all/A little/Moderately/Quite a bit/Extremely",
    "None/Mild/Moderate/Severe",
    "Poor/Fair/Good/Very good/Excellent",
    "No/Maybe/Yes",
    "Trifft nicht zu/Trifft eher nicht zu/Teils-teils/Trifft eher zu/Trifft zu",
    "Pas du tout d'accord/Pas d'accord/D'accord/Tout à fait d'accord",
    "Nunca/A veces/Casi siempre/Siempre",
    "1 - Hate it/2 - Meh/3 - Love it",
    "Cold (1)/Mild (2)/Warm (3)/Hot (4)",
    "1 = Not like me/2/3/4/5 = Just like me",
    "A1/A2/A3/A4/A5",
]


def answers(scale, names=ITEMS, n=60):
    """A frame of worded answers, and their numbers."""
    words = np.array(scale.split("/"), object)
    codes = np.random.default_rng(len(scale)).integers(len(words), size=(n, len(names)))
    return pd.DataFrame(words[codes], columns=list(names)), codes + 1.0


def said(table):
    return " ".join(map(str, table.notes))


@pytest.mark.parametrize("scale", SCALES)
def test_worded_scales_are_numbered_in_order(read, scale):
    frame, codes = answers(scale)
    for table in (read(frame.to_csv(index=False)), read(frame.to_csv(sep=";")), as_table(frame)):
        np.testing.assert_array_equal(table.values, codes)
        assert table.names == ITEMS
        assert f"{scale.split('/')[0]!r} as 1" in said(table)


def test_an_item_keeps_the_scale_when_it_lacks_an_answer(read):
    frame, codes = answers(AGREE)
    for name, unused in (("Q1", 1), ("Q2", 3)):
        hit = codes[:, ITEMS.index(name)] == unused
        frame.loc[hit, name], codes[hit, ITEMS.index(name)] = "Agree", 4
    np.testing.assert_array_equal(read(frame.to_csv(index=False)).values, codes)


def test_several_scales_in_one_survey(read):
    scales = (AGREE, AGREE_7, "Never/Rarely/Sometimes/Often/Always")
    parts = [
        answers(scale, [f"{k}{j}" for j in "abc"]) for k, scale in zip("uvw", scales, strict=True)
    ]
    frame = pd.concat([words for words, _ in parts], axis=1)
    np.testing.assert_array_equal(as_table(frame).values, np.hstack([c for _, c in parts]))


@pytest.mark.parametrize("scale", [AGREE, "1 - Bad/2 - So-so/3 - Fine"])
@pytest.mark.parametrize("word", ["Don't know", "Prefer not to say", "Not applicable", "N/A", ""])
def test_declined_answers_are_missing(read, scale, word):
    frame, codes = answers(scale)
    frame.iloc[::7, 2], codes[::7, 2] = word, np.nan
    np.testing.assert_array_equal(read(frame.to_csv(index=False)).values, codes)


def test_an_answer_outside_the_scale_is_named(read):
    frame, codes = answers(AGREE)
    frame.iloc[5, 2], codes[5, 2] = "Depends", np.nan
    with pytest.raises(InputError, match=r"Line 7, column 'Q3': 'Depends'.*--missing"):
        read(frame.to_csv(index=False))
    np.testing.assert_array_equal(read(frame.to_csv(index=False), missing="depends").values, codes)


@pytest.mark.parametrize("numbers", [0, 2, 20])
def test_an_unknown_scale_is_refused(read, numbers):
    frame, _ = answers("Meh/Fine/Grand/Smashing")
    measured = np.random.default_rng(0).normal(size=(60, numbers)).round(2)
    frame = frame.join(pd.DataFrame(measured).add_prefix("x"))
    with pytest.raises(InputError, match=r"'Q1'.*order is not known \('fine'.*as numbers"):
        read(frame.to_csv(index=False))
    if numbers:
        np.testing.assert_array_equal(read(frame.to_csv(index=False), drop="Q*").values, measured)


def test_an_experiments_levels_name_groups():
    measured = np.random.default_rng(0).normal(size=(30, 3))
    levels = ["low", "medium", "high"] * 10
    table = as_table(pd.DataFrame(measured).assign(dose=levels, heat=sorted(levels)))
    np.testing.assert_array_equal(table.values, measured)
    assert table.others["dose"][:2].tolist() == ["low", "medium"]


def test_items_named_like_answers(read):
    frame, codes = answers("A1/A2/A3/A4/A5", [f"A{j}" for j in range(1, 8)])
    numeric = pd.DataFrame(codes.astype(int), columns=frame.columns)
    for content in (frame, numeric):
        table = read(content.to_csv(index=False))
        np.testing.assert_array_equal(table.values, codes)
        assert table.names == tuple(frame)


TOOLS = {
    "Qualtrics": "Status,Progress,Duration (in seconds),Finished,LocationLatitude,Q3_Page Submit",
    "Qualtrics through R": "Progress,Duration..in.seconds.,LocationLongitude,Q_RecaptchaScore",
    "Qualtrics, trimmed": "Progress,Duration (in seconds)",
    "SurveyMonkey": "Respondent ID,Collector ID,Custom Data 1",
    "LimeSurvey": "id,lastpage,startlanguage,seed,interviewtime,groupTime81,Q1Time",
    "LimeSurvey, full text": "Response ID,Last page,Start language,Seed,Total time",
    "REDCap": "record_id,redcap_repeat_instance,mood_complete",
    "SoSci": "CASE,QUESTNNR,TIME001,TIME_SUM,FINISHED,MAXPAGE,MISSING",
    "Kobo": "_id,_uuid,_submission_time,_index",
    "Prolific": "Submission id,Time taken,Total approvals",
}


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("worded", [False, True])
def test_a_tools_own_columns_are_set_aside(read, tool, worded):
    words, codes = answers(AGREE)
    own = TOOLS[tool].split(",")
    noise = np.random.default_rng(0).uniform(1, 900, (60, len(own))).round(1)
    frame = pd.DataFrame(noise, columns=own).join(
        words if worded else pd.DataFrame(codes, columns=ITEMS)
    )
    for table in (read(frame.to_csv(index=False)), as_table(frame)):
        np.testing.assert_array_equal(table.values, codes)
        np.testing.assert_array_equal(table.others[own[-1]], noise[:, -1])
        assert repr(own[1]) in said(table)
    assert read(frame.to_csv(index=False), columns=["Q?", own[1]]).names == (own[1], *ITEMS)


def test_items_that_resemble_a_tools_columns():
    names = ("SC1", "SC2", "SleepTime", "Incomplete")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=names)
    for own in ("ResponseId,RecordedDate", "lastpage,startlanguage"):
        assert as_table(pd.DataFrame(1.5, range(20), own.split(",")).join(frame)).names == names


def test_everyday_names_alone_are_variables():
    names = (
        "Status",
        "Progress",
        "Duration",
        "Finished",
        "Length",
        "Width",
        "seed",
        "Start",
        "peak",
    )
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 9)), columns=names)
    assert as_table(frame).names == names


def both_ways(read, content):
    """The file, and the frame that pandas makes of it."""
    return read(content), as_table(pd.read_csv(io.StringIO(content)))


@pytest.mark.parametrize("worded", [False, True])
def test_qualtrics_three_header_rows(read, worded):
    words, codes = answers(AGREE)
    frame = words if worded else pd.DataFrame(codes.astype(int), columns=ITEMS)
    frame.insert(0, "ResponseId", [f"R_{i}x" for i in range(60)])
    frame.insert(0, "Duration (in seconds)", np.arange(60) * 37 % 101)
    questions = [name if name not in ITEMS else f"I like {name},\nmostly" for name in frame]
    above = pd.DataFrame(
        [questions, [f'{{"ImportId":"{n}"}}' for n in frame]], columns=frame.columns
    )
    for table in both_ways(read, pd.concat([above, frame]).to_csv(index=False)):
        np.testing.assert_array_equal(table.values, codes)
        assert (table.names, table.labels[1]) == (ITEMS, "R_1x")


def test_surveymonkey_two_header_rows(read):
    words, codes = answers(AGREE)
    rows = [
        f"{9000 + 7 * i},{400 + i % 2}," + ",".join(row) for i, row in enumerate(words.to_numpy())
    ]
    head = ["Respondent ID,Collector ID,Q1,Rate these,,,,", ",,Response,Q2,Q3,Q4,Q5,Q6"]
    for table in both_ways(read, "\n".join(head + rows)):
        np.testing.assert_array_equal(table.values, codes)
        assert table.names == ITEMS


def test_google_forms(read):
    names = [f"How far do you agree? [Statement {j}, in short]" for j in range(6)]
    frame, codes = answers(AGREE, names)
    frame.insert(0, "Timestamp", [f"2024/03/01 10:{i:02}:00 AM GMT+1" for i in range(60)])
    frame["Anything else?"] = [
        "",
        "No thanks, all fine",
        "5",
        "Too long; sorry",
        "",
        "ok then",
    ] * 10
    frame["Anything else?"] += [f" {i}!" * (i % 2) for i in range(60)]
    for table in both_ways(read, frame.to_csv(index=False)):
        np.testing.assert_array_equal(table.values, codes)
        assert re.match("2024/03/01", table.labels[0])


def test_redcap_with_its_own_name_for_the_record():
    codes = answers(AGREE)[1]
    frame = pd.DataFrame(codes, columns=ITEMS).assign(mood_complete=[2, 2, 0] * 20)
    frame.insert(0, "study_id", np.arange(60) * 3)
    assert as_table(frame).names == ITEMS


def test_a_remark_is_not_a_tick():
    frame = pd.DataFrame({"a": [1.5, 2, 7], "box": ["Checked", "Unchecked", "Checked"]})
    table = as_table(frame.assign(remark="checked"))
    assert (table.names, table.values[:, 1].tolist()) == (("a", "box"), [1, 0, 1])
