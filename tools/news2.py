"""news2: the National Early Warning Score 2, from named inputs or from a time on the sheet."""

import re

from tools.clinical.news2_inputs import score_of
from tools.clinical.news2_score import Score
from tools.clinical.news2_sheet import scores_by_time
from tools.clinical.vitals import named_values
from tools.maths.units import tidy
from tools.page.content import columns_of
from tools.page.lookup.telling import OUTSIDE
from tools.page.text.times import columns_at
from tools.tool import Context, Result, Tool, ToolError

_NAMED_FORM = "news2[rr=16, spo2=97, oxygen=no, sbp=120, hr=70, acvpu=A, temp=36.8]"
_LATEST = r"(?:the )?(?:last|latest|final|most recent|current|now)\b.*|"


def news2(argument: str, context: Context) -> Result:
    text = tidy(argument)
    named, unnamed = named_values(text)
    if not named and context.image is not None:
        return _from_sheet(re.sub(r"^(?:time ?= ?|at )", "", text, flags=re.IGNORECASE), context)
    if not named or unnamed or any("=" in value for value in named.values()):
        raise ToolError(f"news2 takes these named inputs: {_NAMED_FORM}.")
    score = score_of(named)
    if not score.parts and not score.not_applicable:
        raise ToolError(f"news2 needs at least one observation: {_NAMED_FORM}.")
    return _result("NEWS2", score)


def _from_sheet(time: str, context: Context) -> Result:
    page = context.read_page()
    scores = dict(scores_by_time(page))
    if not columns_at(list(scores), time) and columns_at(columns_of(page.outside), time):
        return Result(f"NEWS2 at {time} is {OUTSIDE}.", ok=False, answers=[OUTSIDE])
    if not scores:
        raise ToolError(f"No set of observations was read on the page. Give the values: {_NAMED_FORM}.")
    columns = list(scores)
    if re.fullmatch(_LATEST, time, re.IGNORECASE):
        found = columns[-1:]
    elif re.match(r"(?:the )?(?:first|earliest)\b", time, re.IGNORECASE):
        found = columns[:1]
    else:
        found = columns_at(columns, time)
    if len(found) > 1:
        raise ToolError(f"Several sets were taken at that time. Say which: {', '.join(found)}.")
    if not found:
        advice = f"Times: {', '.join(columns)}." if columns[0] else "The page has one set: news2[last]."
        raise ToolError(f"No observations at '{time[:40]}'. {advice}")
    return _result(f"NEWS2 at {found[0]}" if found[0] else "NEWS2", scores[found[0]])


def _result(subject: str, score: Score) -> Result:
    text = f"{subject} = {score.summary}"
    if score.not_applicable:
        return Result(text, answers=[score.finding])
    answers = [score.finding] if score.missing else [score.finding, str(score.total), f"{score.band} risk"]
    regions = [cell.box for cell in score.cells]
    regions += dict.fromkeys(cell.axis for cell in score.cells if cell.axis)
    return Result(text, value=score.total, regions=regions, cells=score.cells, answers=answers)


TOOL = Tool(
    name="news2",
    parameters=("inputs",),
    doc="Gives the NEWS2 score at a time on the page, news2[TIME] or news2[last], or from values that the "
    "question gives: news2[rr=N, spo2=N, oxygen=yes or no, sbp=N, hr=N, acvpu=LETTER, temp=N].",
    run=news2,
    source="calculated",
)
