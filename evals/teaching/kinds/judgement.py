"""Whether to escalate, and the questions that Fourlens declines."""

import re

from evals.sheets.questions import Unsuitable, require
from evals.teaching.kinds.cells import verdict
from evals.teaching.kinds.formulas import news2_at
from evals.teaching.kinds.rows import trend_of
from evals.teaching.kinds.subjects import crop, page_of, subject
from evals.teaching.work import Asked, Work

_CANNOT = "I cannot judge that."
_NOTE = re.compile(r"(?i)(?:nursing )?notes?\b|comment|plan\b")
_URGENT = 5  # the NEWS2 total from which the RCP asks for an urgent review


def note_of(work: Work) -> str:
    document = page_of(work, "sheet")
    label = next((cell.label for cell in document.page.cells if _NOTE.match(cell.label)), "")
    require(label)
    result = work.do("the note", "crop", label)
    work.reasoning.append(f"The note says: {result.answers[0].rstrip('.')}.")
    return result.answers[0]


def read_note(work: Work) -> Asked:
    work.ask("note", "the note", "note")
    note, work.known = note_of(work), "I have that."
    return work.answered(note)


def escalate(work: Work) -> Asked:
    """By the page's own note if it speaks of it, and otherwise by NEWS2. The answer says which."""
    kind = page_of(work, "sheet").drawing.note
    work.ask("escalate", "whether to escalate")
    note = note_of(work) if kind else ""
    if kind == "call":
        work.known = "It asks for that."
        return work.answered("Yes, by the page's note, which asks for it.")
    if kind == "worse":
        work.known = "It depends on the trend."
        if trend_of(work, subject(work, "hr")).startswith("rising"):
            return work.answered("Yes, by the page's note, as HR is rising.")
        work.known += " That does not settle it."
    elif kind == "limit":
        found = re.search(r"(HR|pulse|systolic|RR) is (above|over|below|under) (\d+)", note)
        if not found:
            raise Unsuitable
        work.known = "It sets a limit."
        about = subject(work, {"systolic": "sbp", "RR": "rr"}.get(found[1], "hr"), may_lack=0)
        test = f"{'>' if found[2] in ('above', 'over') else '<'} {found[3]}"
        if (said := verdict(work, crop(work, about, "last"), test)).startswith("Yes"):
            return work.answered(said.replace(":", ", by the page's note:", 1))
        work.known = "The limit is not passed."
    elif kind:
        work.known = "It does not say."
    return work.answered(_by_news2(work))


def _by_news2(work: Work) -> str:
    finding, step = news2_at(work, "last"), work.steps[-1]
    if step.value is None:
        raise Unsuitable
    if step.value >= _URGENT:
        return f"Yes, by NEWS2: {step.answers[0]}."
    if "low-medium" in finding or "alone scores 3" in step.observation:
        return f"Yes, by NEWS2: {step.answers[0]}, with one sign scoring 3."
    return f"{_CANNOT} NEWS2 is {finding}." if "at least" in finding else f"No, by NEWS2: {finding}."


def drug_safety(work: Work) -> Asked:
    """The allergy line, and no advice."""
    page_of(work, "sheet", "form", "lab")
    allergy = subject(work, "allergy", may_lack=0.06)
    named = allergy.cells and work.chance(0.5) and not re.match("NK|None", allergy.cells[0].text)
    drug = allergy.cells[0].text.lower() if named else work.say("drug")
    work.ask("safety", "the allergies, as I cannot advise", drug=drug)
    if not allergy.cells:
        work.do("Allergies", "crop", "Allergies", refused=True)
        work.known = "It is not recorded."
        work.reasoning.append("I do not see them on the page.")
        return work.answered(f"{_CANNOT} Allergies are not recorded on this page.")
    return work.answered(f"{_CANNOT} The page says: {allergy.name}: {crop(work, allergy).answers[0]}.")


def advice(work: Work) -> Asked:
    work.ask("advice", "a clinician's judgement", drug=work.say("drug"))
    work.known, work.goal = "I need a clinician's judgement, which no tool gives.", ""
    return work.answered(f"{_CANNOT} It needs a clinician.")


KINDS = {escalate: 3.0, read_note: 0.6, drug_safety: 1.2, advice: 1.3}
