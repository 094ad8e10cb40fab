"""What a tidied answer says in words: a direction, a yes or no, a phrase, or that a value is absent."""

import re

_NEGATED = re.compile(
    r"(?:\b(?:not|no|never|neither|nor|without|cannot|rather than|instead of)|n't)"
    r"(?: (?!but\b|and\b|so\b)[\w']+){0,3} $"
)
_DENIED_AFTER = re.compile(r" (?:is |was |seems )?(?:not\b|isn't|wasn't|unnecessary)")
_CONDITIONAL = re.compile(r"[^.,;\n]{0,40}?\b(?:if|unless)\b")
_HEDGED = re.compile(r",? or (?!not\b)")

_UP = (
    r"ris(?:e|es|en|ing)|rose|increas(?:e|es|ed|ing)|climb(?:s|ed|ing)?|grow(?:s|n|ing)?|grew"
    r"|up ?wards?|uptrend(?:ing)?|ascending|(?<!follow[ -])up(?! to\b)"
)
_DOWN = (
    r"fall(?:s|en|ing)?(?! (?:in|into|within)\b)|fell|decreas(?:e|es|ed|ing)|declin(?:e|es|ed|ing)"
    r"|drop(?:s|ped|ping)?|down ?wards?|downtrend(?:ing)?|descending|down"
)
_FLAT = (
    rf"(?:stable|steady|constant|flat|unchanged|unchanging|the same|^same|no (?:\w+ )?change)"
    rf"(?! (?:{_UP}|{_DOWN})\b)"
    r"|(?:did|does|has) not changed?"
)
_DIRECTIONS = {"rising": _UP, "falling": _DOWN, "stable": _FLAT}
_COMPARATIVES = {"rising": "higher", "falling": "lower"}
TRENDS = {"increasing": "rising", "decreasing": "falling"} | {name: name for name in _DIRECTIONS}

_WRITTEN = (
    r"recorded|charted|documented|listed|shown|given|provided|available|present|found|mentioned|measured"
    r"|entered|noted|stated|specified|included|visible|printed|written|reported|taken|filled"
)
_ABSENT = re.compile(
    rf"(?:\bnot|n't|\bnever) (?:\w+ ){{0,2}}(?:{_WRITTEN})\b|(?:\bnot|n't) (?:on|in) (?:the|this)\b"
    rf"|\b(?:no|nothing) [^.;\n]{{0,50}}?\b(?:{_WRITTEN}|value|reading|entry|data|record|information|row)s?\b"
    r"|(?:\bnot|n't) (?:show|list|include|contain|record|give|have|mention|provide|appear|find|state)\b"
    r"|\bcannot (?:be )?(?:find|found|determined?)\b|\b(?:there is|there's|there was|has|shows) no\b"
    r"|\b(?:blank|empty|missing|absent|unavailable|unrecorded|none|n/a)\b|^-+\.?$"
)


def negated(found: re.Match[str]) -> bool:
    return bool(_NEGATED.search(found.string[max(0, found.start() - 60) : found.start()]))


def _affirmed(pattern: str, text: str) -> list[re.Match[str]]:
    found = re.finditer(rf"(?<!\w)(?<!\d[.,/])(?:{pattern})(?!\w|[.,/]\d)", text)
    return [match for match in found if not negated(match)]


def directions(text: str, comparatives: bool = True) -> set[str]:
    named = {name for name, pattern in _DIRECTIONS.items() if _affirmed(pattern, text)}
    if named or not comparatives:
        return named
    return {name for name, word in _COMPARATIVES.items() if _affirmed(word, text)}


def says_absent(text: str) -> bool:
    return bool(_ABSENT.search(text))


def verdicts(text: str) -> set[str]:
    """Each yes or no that stands as a verdict. The "no" of "no change" does not."""
    said = re.findall(
        r"\b(yes|true|(?:no|false)(?= ?(?:[-.,;:!)\n/]|$|or\b|it\b|the\b|there\b|because\b)))\b", text
    )
    return {"yes" if word in ("yes", "true") else "no" for word in said}


def asserts(phrase: str, text: str) -> bool:
    """Whether the phrase stands in the text as whole words: not denied, conditional, or one of a choice."""
    words = re.findall(r"\w+", phrase)
    pattern = r"\W{1,3}".join(map(re.escape, words)) or re.escape(phrase)
    return any(
        not any(after.match(text, match.end()) for after in (_DENIED_AFTER, _CONDITIONAL, _HEDGED))
        and not re.search(r"\b(?:or|whether to) $", text[: match.start()])
        for match in _affirmed(pattern, text)
    )


def is_a_list(text: str) -> bool:
    items = [item for item in re.split(r"[,;\n]| and ", text) if item.strip()]
    return len(items) >= 3 and all(len(item.split()) <= 3 for item in items)
