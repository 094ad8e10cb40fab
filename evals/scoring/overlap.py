"""HotpotQA's exact match and F1 (Yang et al., 2018), which the ReAct paper's figures use."""

import re
import string
from collections import Counter

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ALL_OR_NOTHING = (["yes"], ["no"], ["noanswer"])


def exact_match(answer: str, expected: str) -> bool:
    return bool(answer.strip()) and _words(answer) == _words(expected)


def f1(answer: str, expected: str) -> float:
    given, wanted = _words(answer), _words(expected)
    if given != wanted and (given in _ALL_OR_NOTHING or wanted in _ALL_OR_NOTHING):
        return 0.0
    shared = (Counter(given) & Counter(wanted)).total()
    return 2 * shared / (len(given) + len(wanted)) if shared else 0.0


def _words(text: str) -> list[str]:
    return re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()
