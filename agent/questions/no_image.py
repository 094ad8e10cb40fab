"""Whether a question asked without an image was meant for one. It only ever leads to a prompt."""

import re

from agent.questions.asked import Asked
from tools.maths.units import unit_named
from tools.page.content import Page
from tools.page.text.signs import terms_of

ADD_AN_IMAGE = (
    "This question seems to be about a chart or a picture, and there is none. Add an image and ask again."
)

_PICTURE = r"(?:image|picture|photo(?:graph)?|scan|chart|(?:flow)?sheet|receipt)\b"
_POINTS_AT_ONE = re.compile(
    rf"\b(?:(?:this|my|attached) (?:\w+ )?{_PICTURE}|(?:in|on|from|does) the {_PICTURE}(?! (?:of|for|by)\b))",
    re.IGNORECASE,
)
_SOMEONE = r"\b(?:(?:the|this|my|our) (?:patient|pt|man|woman|lady|gentleman|child)|his|her|s?he)\b"
_LIMIT = r"\b(?:above|below|over|under|than|exceed\w*) \d+(?:\.\d+)?"
_OF_A_ROW = {"the highest", "the lowest", "a trend", "the first", "the latest"}
# Words that bring no subject of their own to a question.
_GRAMMAR = {
    term.text
    for term in terms_of(
        "what which when how is are was were be been do does did has have had the a an at of on in to from "
        "between and or by for with it its there any s me us you tell give show read find work out calculate "
        "can could please much many often ever high low go get up down time reading value level result rate "
        "score today recorded charted measured taken documented average mean median total most recent last"
    )
}


def wants_an_image(question: str) -> bool:
    """It points at a picture, or asks for a particular reading and holds no value or other subject."""
    if _POINTS_AT_ONE.search(question):
        return True
    said = Asked(question, Page())
    rest = said.rest.replace("_", " ")
    is_past = re.search(rf"{_SOMEONE}|\b(?:was|were|did)\b", rest, re.IGNORECASE)
    is_particular = bool(is_past or said.clocks or _OF_A_ROW & {*said.operations})
    cues = {*_OF_A_ROW, *(["a change"] if is_particular else [])}
    words = [term.text for term in terms_of(re.sub(f"{_SOMEONE}|{_LIMIT}", " ", rest, flags=re.IGNORECASE))]
    if not all(w in _GRAMMAR or unit_named(w) or cues & {*Asked(w, Page()).operations} for w in words):
        return False
    return bool(said.things) and (is_particular or "the" in words)
