"""The columns that survey tools and gene counters add to their exports, known by their names.

Names are compared in lower case and without spaces or punctuation, because R, SPSS and people
rewrite those. Everyday names, such as `status` or `length`, count only beside telling ones.
"""

import re
from collections.abc import Iterable, Sequence

# For each tool: names that give it away, how many of them it takes, and its other columns.
# Google and Microsoft Forms add only times, addresses and an ID, which are labels anyway.
_SURVEY_TOOLS = {
    "Qualtrics": (
        "durationinseconds|responseid|recordeddate|location(latitude|longitude)|ipaddress"
        "|distributionchannel|userlanguage|externalreference|recipient(lastname|firstname|email)",
        2,
        r"(start|end)date|status|responsetype|progress|finished|responseset|locationaccuracy|sc0"
        r"|externaldatareference|q(recaptcha|relevantid|totalduration|ballotbox|duplicate).*"
        r"|.*(firstclick|lastclick|pagesubmit|clickcount)|(q|fl)\d+do\w*|q\d+(other)?text",
    ),
    "Qualtrics, trimmed": ("durationinseconds", 1, "(start|end)date|status|progress|finished"),
    "SurveyMonkey": (
        "respondentid|collector(id|nm)|customdata1?",
        2,
        r"(start|end)date|date(created|modified)|ipaddress|emailaddress|(first|last)name|custom\d+",
    ),
    "LimeSurvey": (
        "submitdate|lastpage|startlanguage|datesubmitted",
        2,
        r"id|responseid|seed|token|startdate|datestamp|ipaddr(ess)?|refurl|referrerurl|datestarted"
        r"|datelastaction|interviewtime|totaltime|(group|question)time.*",
    ),
    "REDCap": (
        r"recordid|redcap.+|survey(timestamp|identifier)|.{3,}complete\Z",
        1,
        r".*complete\d*|.*timestamp|repeatinstance|repeatinstrument|eventname",
    ),
    "SoSci Survey": (
        "questnnr|lastdata|maxpage|timesum|degtime|timersi",
        2,
        r"case|serial|ref|mode|started|time\d+|mailsent|finished|qviewer|lastpage|missing|missrel",
    ),
    "KoboToolbox and ODK": (
        "submissiontime|validationstatus|submittedby|uuid|submissiondate|(meta)?instanceid",
        2,
        "start|end|today|deviceid|id|index|status|notes|tags|version|key|duration|formdefversion",
    ),
    "Typeform": ("(start|submit|stage)dateutc|networkid", 2, "responsetype|tags|token"),
    "Alchemer": (
        "timestarted|datesubmitted|sessionid|useragent",
        3,
        "responseid|status|contactid|language|referer|ipaddress|longitude|latitude|postal",
    ),
    "Prolific": (
        "submissionid|timetaken|totalapprovals|completioncode",
        2,
        "status|(started|completed|reviewed|archived)at",
    ),
    "Mechanical Turk": (
        "hitid|hittypeid|workerid|assignmentid",
        2,
        ".*inseconds|reward|maxassignments|.*approvalrate|numberofsimilarhits",
    ),
}
_GENE = (
    r"(ensembl|entrez|hgnc)?(genes?|transcript|probeset)(stable)?(id|name|symbol)?s?"
    r"|idref|(ensembl|entrez|probe|peak)id|hgncsymbol"
)
_CHROMOSOME = r"chr|chrom|chromosome(name)?|seqnames?|strand"
_ANNOTATION = (
    r"(gene|tx|chrom|transcript)?(start|end|stop)(pos|position|bp)?|pos|position|bp|cm|width"
    r"|(gene|exon|transcript|eff|effective)?length|gc(content|percent)?|entrez(gene)?(id)?"
)
_GENE_LABEL = re.compile(r"ENS[A-Z]*[GT]\d{11}|\w+_at$|ILMN_\d|cg\d{8}|FBgn\d|AT\dG\d{5}")


def survey_columns(names: Sequence[str]) -> list[int]:
    """The columns that a survey tool adds to the answers, if the names show that one wrote them."""
    plain = _plain(names)
    found: set[int] = set()
    for telling, enough, rest in _SURVEY_TOOLS.values():
        if len(signs := _matching(telling, plain)) >= enough:
            found.update(signs, _matching(rest, plain))
    # After its total, LimeSurvey adds a time for each question, under the question's name.
    if total := _matching("interviewtime", plain):
        found.update(j for j in _matching(".*time", plain) if j >= total[0])
    return sorted(found)


def item_names(names: list[str], second: list[str]) -> list[str]:
    """The names, completed from a second header row as SurveyMonkey writes it.

    A question with several items heads only the first of its columns, and the items are below.
    """
    if all(names) or not survey_columns(names):
        return names
    following = [*names[1:], "end"]
    return [
        (item or name) if not (name and after) else name
        for name, after, item in zip(names, following, second, strict=False)
    ]


def annotation_columns(names: Sequence[str], genes: bool, transpose: bool) -> list[int]:
    """The columns that place or measure genes, if the rows' labels or the names show genes."""
    plain = _plain(names)
    found, places = _matching(_ANNOTATION, plain), _matching(_CHROMOSOME, plain)
    named = _matching(_GENE, plain) or {"start", "end", "length"} <= set(plain.split())
    if genes or named or (places and found):
        return sorted(found + places)
    # Symbols such as TP53 do not show that the rows are genes, but no sample has these names.
    return [j for j in _matching(".*length|entrez.*", plain) if j in found] if transpose else []


def names_genes(heading: str, labels: Iterable[object]) -> bool:
    """Whether a label column, by its heading or its first labels, lists genes or probes."""
    named = _matching(_GENE, _plain([heading]))
    return bool(named) or all(_GENE_LABEL.match(str(label)) for label in labels)


def _plain(names: Sequence[str]) -> str:
    """The names one to a line, so that one search covers thousands."""
    return re.sub(r"[^\w\0]|_", "", "\0".join(names).lower()).replace("\0", "\n")


def _matching(pattern: str, plain: str) -> list[int]:
    matches = re.finditer(f"^(?:{pattern})$", plain, re.MULTILINE)
    return [plain.count("\n", 0, match.start()) for match in matches]
