"""Results that are only signs, as a dipstick's are."""

import re
from dataclasses import replace

from tools.page.layout.grid import written
from tools.page.ocr.tokens import DASH, Run, rows_of, text_of

_DIPSTICK = re.compile(
    r"(?i)(?:urine )?(?:protein|ketones?|nitrites?|leu[ck]ocytes?|blood|glucose|bilirubin|urobilinogen)\b"
    r"(?! (?:pressure|sugar|glucose|loss))(?!.*\d[.,]?\d)"
)


def signs_as_words(tokens: Run) -> Run:
    """A name with only + or ++ after it has that result, and a dash in the same column is a minus."""
    lone = [row[-1] for row in rows_of(tokens) if len(row) - 1 == len(written(row)) > 0 and row[-1].is_mark]
    pluses = [mark for mark in lone if mark.text.startswith("+")]
    words = {mark: replace(mark, is_mark=False) for mark in pluses}
    for row in rows_of(tokens) if any("+" in token.text for token in tokens) else ():
        if _DIPSTICK.match(text_of(written(row))):  # over time, a row of crosses would pass for a plot
            words |= {mark: replace(mark, is_mark=False) for mark in row if mark.text[0] == "+"}
            words |= {m: replace(m, text="−", is_mark=False) for m in row if m.text in ("-", DASH)}
    for mark in lone:
        if mark.text == DASH and any(
            abs(mark.rect.x - plus.rect.x) < 2 * plus.rect.height for plus in pluses
        ):
            words[mark] = replace(mark, text="−", is_mark=False)
    return [words.get(token, token) for token in tokens]
