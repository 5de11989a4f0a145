"""The order of worded answers, such as "Disagree" or "Very often"."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

Steps = dict[str, float]
"""A place for each answer. Only the order of the places counts."""

_YES_NO = (
    *(("no", "yes"), ("false", "true"), ("nein", "ja"), ("falsch", "wahr"), ("non", "oui")),
    *(("faux", "vrai"), ("no", "sí")),
)
# One of these alone may be something else, such as the F of F and M, or a remark.
_PAIRED = (("n", "y"), ("f", "t"), ("unchecked", "checked"), ("incorrect", "correct"))
# Commas part the steps, and bars the wordings of one step.
_LADDERS = (
    "never|not at all,almost never|hardly ever|very rarely,rarely|seldom,once in a while,"
    "occasionally,sometimes,about half the time,fairly often,often|frequently,"
    "usually|most of the time,very often|very frequently,almost always|nearly always,"
    "always|all the time|all of the time",
    "none of the time|at no time,a little of the time,some of the time,less than half of the time,"
    "a good bit of the time|a good part of the time|more than half of the time,most of the time,"
    "all of the time|all the time",
    "not at all,several days,more than half the days|over half the days,nearly every day",
    "never,less than monthly|less than once a month,monthly|once a month,a few times a month,"
    "weekly|once a week,a few times a week|several times a week,"
    "daily|every day|daily or almost daily,several times a day",
    "not at all|none|none at all|very slightly or not at all,very little,"
    "a little|a little bit|slightly,somewhat|some,moderately|a moderate amount,"
    "quite a bit|quite a lot,a lot|much,very|very much|a great deal,extremely|completely",
    "none|absent|not at all,very mild|slight|minimal,mild,moderate,severe,very severe|extreme",
    "terrible,very poor|very bad,poor|bad,below average,"
    "fair|average|acceptable|neutral|ok|neither good nor bad|neither poor nor good,"
    "above average,good,very good,excellent",
    "very low,low,medium|moderate|average,high,very high",
    "much worse,worse,somewhat worse,about the same|the same,somewhat better,better,much better",
    "definitely not,probably not,might or might not|possibly|maybe,probably|probably yes,"
    "definitely|definitely yes",
    "no,maybe|sometimes|somewhat|partly,yes",
    "did not apply to me at all,applied to me to some degree or some of the time,"
    "applied to me to a considerable degree or a good part of time,"
    "applied to me very much or most of the time",
    "stimme überhaupt nicht zu|stimme gar nicht zu|trifft überhaupt nicht zu|trifft gar nicht zu,"
    "stimme nicht zu|trifft nicht zu,stimme eher nicht zu|trifft eher nicht zu,"
    "teils teils|weder noch|neutral,stimme eher zu|trifft eher zu,stimme zu|trifft zu,"
    "stimme voll zu|stimme voll und ganz zu|trifft voll zu|"
    "trifft voll und ganz zu|trifft völlig zu",
    "nie,selten,manchmal|gelegentlich,oft|häufig,sehr oft,immer",
    "pas du tout daccord,pas daccord,plutôt pas daccord,neutre|ni daccord ni pas daccord,"
    "plutôt daccord,daccord,tout à fait daccord",
    "jamais,rarement,parfois,souvent,très souvent,toujours",
    "totalmente en desacuerdo|muy en desacuerdo,en desacuerdo,"
    "neutral|ni de acuerdo ni en desacuerdo,de acuerdo,totalmente de acuerdo|muy de acuerdo",
    "nunca,casi nunca|rara vez,a veces,a menudo|frecuentemente,casi siempre,siempre",
)
_STEPS: list[Steps] = [
    {answer: k for k, step in enumerate(ladder.split(",")) for answer in step.split("|")}
    for ladder in _LADDERS
]
_DEGREES = {
    **{"not at all": -9, "not": -5, "not very": -2, "not so": -2, "not too": -2},
    **{"slightly": 1, "a little": 1, "mildly": 1, "somewhat": 2, "tend to": 2, "rather": 2},
    **{"moderately": 3, "fairly": 3, "mostly": 4, "": 5, "very": 6, "strongly": 6, "highly": 6},
    **dict.fromkeys(["very strongly", "extremely", "completely", "totally", "definitely"], 7),
}
_DEGREE = "|".join(sorted(filter(None, _DEGREES), key=len, reverse=True))
_GRADED = re.compile(rf"(?:({_DEGREE}) )?(.+?)(?: ({_DEGREE}))?")
_MIDDLE = re.compile(r"neutral( no opinion)?|undecided|neither( .* n?or .*)?")
_OPPOSITES = {"false": "true", "difficult": "easy", "negative": "positive", "oppose": "support"}
_UNDECIDED = (
    r"(dont|do not) know|dk|not sure|unsure|no opinion|(cant|cannot|can not) (choose|say|decide)"
    r"|(hard|difficult) to say|weiß nicht|(je )?ne sai[st] pas|no sabe|no sé"
)
_WITHHELD = (
    r"n ?a|n?iap|nap|(not |in)applicable|(does not|doesnt) apply|not (asked|in universe)"
    r"|(prefer|(would )?rather) not (to )?(say|answer|respond|disclose)|refusal"
    r"|(refused?|declined?)( to (say|answer|state))?|(dont|do not) (want|wish) to (say|answer)"
    r"|no (answer|response|reply|data)|not (answered|stated|ascertained|available|reported)"
    r"|(dont|do not|cant|cannot) (remember|recall)|(valid |legitimate )?skip(ped)?( on web)?"
    r"|missing|unknown|keine angabe|verweigert|sans réponse|no contesta|ns nc"
)
# Several may be joined, with the answer's number or an aside to the interviewer around them.
_ASIDE = r"\d+|i|or|vol|volunteered|spontaneous|do not read"
_ANY = "(({0}) )*({1})( ({0}|{1}))*"
_NO_ANSWER = re.compile(_ANY.format(_ASIDE, f"{_UNDECIDED}|{_WITHHELD}"))
_MAY_BE_MIDDLE = re.compile(_ANY.format(_ASIDE, _UNDECIDED))
_QUALITIES = (
    *("sure|certain|confident", "know", "applicable", "apply|applies", "available", "response"),
    *("remember|recall", "declined|improved|increased"),
)


def plain(answer: str) -> str:
    """An answer in lower case, without punctuation."""
    answer = unicodedata.normalize("NFKC", answer).lower()
    return " ".join(re.findall(r"\w+", re.sub("['\u2019]", "", answer)))


def declines(answer: str) -> bool:
    """Whether a plain answer is none, as "don't know" is."""
    return bool(_NO_ANSWER.fullmatch(answer))


def non_answers(labels: Mapping[Any, str], values: Iterable[Any] = ()) -> list[Any]:
    """The codes whose labels say that there was no answer, and that are no step of the scale.

    "Not sure" is a step in the middle of a scale, or next to "Fairly sure". `values` are those
    that occur, which show the scale if its ends have no labels.
    """
    texts = {code: plain(label) for code, label in labels.items()}
    found = [code for code, text in texts.items() if declines(text)]
    steps = [code for code in texts if code not in found]
    if found and len(steps) < 2:
        steps = list({*steps, *values} - {*found})
    steps = [code for code in steps if not isinstance(code, str) and np.isfinite(code)]

    if len(texts) == 2 and {*steps} | texts.keys() == {0, 1}:  # "Missing" or "Present"
        return []

    def is_step(code: Any) -> bool:
        if isinstance(code, str) or not steps:
            return False
        text, low, high = texts[code], min(steps), max(steps)
        middle = abs(2 * code - low - high) <= 1 and _MAY_BE_MIDDLE.fullmatch(text)
        if low < code < high and (middle or len(text) == 2):  # DK is also Denmark
            return True
        scale = " ".join(texts.get(step, "") for step in steps)
        reach = 0 if "at all" in scale else 1  # such a scale has its lowest step already
        kin = any(re.search(word, text) and re.search(word, scale) for word in _QUALITIES)
        if "apply" in text and code == 1 == low - 1:  # "Does not apply", "Somewhat", "Fully"
            return True
        return kin and low - reach <= code <= high + reach

    return [code for code in found if not is_step(code)]


def yes_no(counts: Mapping[str, int]) -> Steps:
    """0 and 1 for the pair of words that covers most of a column's plain answers."""
    pairs = [*_YES_NO, *(pair for pair in _PAIRED if all(map(counts.get, pair)))]
    return max(({no: 0, yes: 1} for no, yes in pairs), key=lambda steps: cover(steps, counts))


def scales(counts: Mapping[str, int]) -> dict[str, Steps]:
    """The scales, by name, that a column's plain answers may come from."""
    return dict(zip(_LADDERS, _STEPS, strict=True)) | _graded(counts)


def cover(steps: Steps, counts: Mapping[str, int]) -> int:
    return sum(count for answer, count in counts.items() if answer in steps)


def _graded(counts: Mapping[str, int]) -> dict[str, Steps]:
    """The degrees of one quality and its opposite: "Very unlikely", "Agree a little"."""
    parts = {answer: match for answer in counts if (match := _GRADED.fullmatch(answer))}
    stems = {answer: re.sub("^(dis|un|in|im)(?=.{4})", "", m[2]) for answer, m in parts.items()}
    stems = {answer: _OPPOSITES.get(stem, stem) for answer, stem in stems.items()}
    votes: Counter[str] = Counter()
    for answer, match in parts.items():
        if match[1] or match[3] or stems[answer] == "agree":
            votes[stems[answer]] += counts[answer]
    if not votes:
        return {}
    stem = votes.most_common(1)[0][0]
    steps: Steps = {answer: 0 for answer in counts if _MIDDLE.fullmatch(answer)}
    # "Important" only looks negated, so the shortest form that occurs is the positive one.
    forms = [match[2] for answer, match in parts.items() if stem in (stems[answer], match[2])]
    positive = stem if stem == "agree" else min(forms, key=lambda form: (form != stem, len(form)))
    for answer, match in parts.items():
        if match[2] in (*forms, f"un{positive}"):
            degree = _DEGREES[match[1] or match[3] or ""]
            steps[answer] = degree if match[2] == positive else -degree
    return {stem: steps}
