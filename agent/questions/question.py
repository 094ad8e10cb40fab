"""What one question names on a page: its labels, times, measures, and the kinds of word around them."""

import re
from collections.abc import Iterable
from functools import cached_property

from tools.page.content import Page
from tools.page.lookup.labels import named_in
from tools.page.text.signs import signs_in
from tools.page.text.times import times_in
from tools.page.text.vocabulary import INPUTS

_SURE = 0.8
_CUES = {
    "highest": r"highest|max(?:imum|imal)?|peak\w*|greatest|largest|fastest|biggest|how (?:high|fast) did",
    "lowest": r"lowest|minimum|(?<![/\w])(?<!per )min|nadir|trough|smallest|slowest|bottom out|how low did",
    "trend": r"trend\w*|direction|heading|which way|course|pattern|rising|falling|increasing|decreasing"
    r"|up,? (?:or |go )?down|stable|over time",
    "change": r"chang\w+|differ\w+|r[io]se|f[ae]ll|drop\w*|[id][ne]crease\w*|higher|lower|minus|subtract|gap"
    r"|move\w*|how (?:much|far|many)|compare\w*|delta",
    "first": r"first|earliest|initial",
    "last": r"last|latest|final|most recent",
    "other": r"average|mean|median|sum|add|combined|altogether|ratio|percent\w*|range|dose|count|times|double"
    r"|twice|half|second|before|after|next|previous|why|score|per (?:kg|kilo\w*|hour)|how long|how many"
    r"(?! (?:kilo|pound|beat|breath|degree|lb|kg))"
    r"|2nd|3rd|\dth|third|fourth|fifth|penultimate|hourly|/kg|balance|driving|formula|divided|multipl\w+"
    r"|earlier|later|following|prior|ago|while|whenever|among|total of|overnight"
    r"|(?:first|last|final|recent|earliest|latest|past) (?:\d+(?![\d:])|two|three|four|five|six|eight)",
    "limit": r"(?:above|below|over|under|beneath|than|exceed\w*|past|least|most) \d+(?![\d:])",
}


class Question:
    def __init__(self, text: str, page: Page) -> None:
        self.text, self.page = text, page
        self.signs, self.mentions = signs_in(text), named_in(page, text)
        self.sure = [mention for mention in self.mentions if mention.score >= _SURE]
        self.measures = [mention.sign for mention in self.signs if mention.sign in INPUTS]
        self.clocks = times_in(text)
        self.times = [text[time.start : time.end] for time in self.clocks]  # as written

    @cached_property
    def cues(self) -> set[str]:
        """The kinds of word in it, apart from those in a name such as "mean arterial pressure"."""
        text = self.text
        for start, end in (mention[:2] for names in (self.signs, self.mentions) for mention in names):
            text = text[:start] + "_" * (end - start) + text[end:]
        return {cue for cue, words in _CUES.items() if re.search(rf"\b(?:{words})\b", text, re.IGNORECASE)}

    def spelt_out(self, headings: Iterable[str]) -> list[str]:
        return [
            h for h in headings if len(h) > 2 and re.search(rf"(?<!\w){re.escape(h)}(?!\w)", self.text, re.I)
        ]
