"""Parts a unit from the label or the value that it is printed with."""

import re

_POWER = r"[x×*]? ?10[\^*e]?[\d²³⁹]{1,2}"
_AMOUNT = (
    rf"(?:[mµμunpkd]?(?:g|l|mol|eq|iu|u)|mcg|mls|cc|units?|cells|mill?(?:ion)?|thou|lakhs?|k|m|{_POWER})"
)
UNIT = (
    rf"(?:{_AMOUNT}? ?/ ?(?:[mµμud]?l|min(?:ute)?|hr?|hour|kg|m[2²]|mm[3³]|cu\.? ?mm|hpf|mol|day)"
    r"(?:/[\w.²]+)?|(?:mls?|l|units?|mc?g) (?:per|an) (?:hour|hr?|min(?:ute)?)"
    r"|(?:beats?|breaths?|br|b|resps?|1) ?(?:/|per) ?min(?:ute)?|per min(?:ute)?|min-1|/ ?1[05]"
    r"|bpm|brpm|rpm|lpm|mm(?: of |[ /])?hg|cm ?h2[o0]|mg%|kpa|°?%|[°º˚] ?[cf]?|deg(?:rees)? ?[cf]|℃|℉"
    r"|celsius|fahrenheit|kgs?|[li/|]bs?|pounds|cms?|mm|mls?|cc|mg|mcg|fl|pg|inches|years?|yrs?|y/?o|secs?)"
)
_AFTER_NUMBER = rf"(?:{UNIT}|[cfgmlsy]|in|st)"
AS_DIGITS = str.maketrans("OoIl", "0011")  # letters that recognition puts in place of digits
CURRENCY = r"(?:[$£€₹¥]|RM|Rs\.?|USD|EUR|GBP|INR|MYR|SGD|S\$)"
CURRENCY_SIGNS = ("$", "€", "£", "₹", "¥")  # written before their amount
_NUMBER = r"[-<>≤≥+]? ?\d[\d.,]*(?: ?[/–-] ?\d[\d.,]*)?"


def is_unit(text: str) -> bool:
    return bool(re.fullmatch(rf"(?i)(?:\(in |[(\[])?(?:{_AFTER_NUMBER}|{CURRENCY})[)\]]?[.,;]?", text))


def split_label(text: str) -> tuple[str, str]:
    """ "Temp (°C):" gives ("Temp", "°C")."""
    text = re.sub(
        r"(?i)(?:(?<=\bs[pa])|(?<=\bfi)|(?<=\bpa)|(?<=\bp)|(?<=c)|^)02\b", "O2", text.strip(" :=.·•*_-–—,;")
    )
    text = re.sub(r"^0(?=[a-z]{3})|(?<=HC)0(?=3)|(?<=^F)0(?=2)", "O", text)
    text = re.sub(r"^(CO ?/ ?)Cl\b|^Cl(?= \(?L/min)", r"\1CI", text)  # a cardiac index, not chloride
    text = re.sub(r"(?i)(?<=[a-z]) [1l|] (?=(?:min|hr?)\)?$)", "/", text)  # a slash between spaces
    if text.endswith("(s)") or re.search(r"(?<![Oo])\d ?%$", text):
        return text, ""
    if text.endswith(" INR") and not re.search(
        r"(?i)total|am(?:oun)?t|price|cost|rate|fee|due|paid|\bin\b", text
    ):
        return text, ""  # the test, not rupees
    for pattern in (
        rf"(.*?\S) ?[(\[](?:(?:[a-z]+ )*in(?: |(?=[%°℉℃]))|rates?,? )?({UNIT}|units)"
        r"(?: (?:in|each|this) [a-z ]+)?[)\]]",
        rf"(.*?\S) ?[(\[] ?({_AFTER_NUMBER}|{CURRENCY}|\d+ ?[-–] ?\d+|[^()\[\]]*/(?:m?l|dl|min)) ?[)\]]?",
        rf"(.*?[^\s,/])(?:[,:]| [-–]| in(?= m))?(?: |(?=[%°]))({UNIT}|(?-i:{CURRENCY}))",
        r"(.*?\w)(/min)",
        r"(t|.*\btemp(?:erature)?)\.?,? ?((?-i:[CF]))",
        r"((?:height|ht)\.?),? (in|m)",
    ):
        if match := re.fullmatch(pattern, text, re.IGNORECASE):
            is_scale = re.fullmatch(r"\d+ ?[-–] ?\d+", match[2])
            return match[1].strip(" :,."), "" if is_scale else _tidy(match[2])
    return text, ""


def split_value(text: str) -> tuple[str, str]:
    """ "37,5 °C" gives ("37.5", "°C"). Anything but a number with a unit is left whole."""
    text = re.sub(r"(?<=\d )1b", "lb", text.strip(" :;,*")).replace("°℃", "℃")
    if match := re.fullmatch(rf"({CURRENCY}) ?(-? ?\d[\d., ]*)", text):
        return _number(match[2]), match[1]
    if re.fullmatch(r"\d{2,3} ?/ ?\d{2,3}", text) and not text.endswith(("/15", "/10")):
        return _number(text), ""
    if match := re.fullmatch(rf"({_NUMBER}) ?\(?({_AFTER_NUMBER}|{CURRENCY})?\)?\.?", text, re.IGNORECASE):
        return _number(match[1]), _tidy(match[2] or "")
    return text, ""


def amount_of(text: str) -> tuple[str, str]:
    dose = re.fullmatch(r"(?i)(\d[\d.,]*) ?((?:micro|milli)?grams?|units?|iu|mmol|[µμ]g)", text)
    return (split_value(dose[1])[0], dose[2]) if dose else split_value(text)


def unflagged(text: str) -> str:
    """An arrow, a footnote or an H for high leaves a value as it is."""
    return re.sub(r"(?<=\d) ?(?:HH?|LL|\((?:HH?|LL?)\))$", "", text.strip(" ↑↓▲▼△▽*†‡!")).replace("−", "-")


def _number(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d\d?(?![\d,.]))", ".", text.replace(" ", "")).lstrip("+").rstrip(".,")


def _tidy(unit: str) -> str:
    """A unit without the slips that recognition makes: a lost degree sign, "Ib" for "lb"."""
    unit = re.sub(r"(?i)^(?:[°º˚]|deg)? ?([cf])$", lambda match: f"°{match[1].upper()}", unit.strip())
    unit = re.sub(r"(?i)^[li/|]b", "lb", re.sub(r"(?i) ?/ ?|(?<=\w) (?:per|an) |^per ", "/", unit))
    unit = re.sub(r"(?i)^mm.*hg$", "mmHg", re.sub(r"(?i)^(?:cc|mls)\b", "mL", unit))
    return {"℉": "°F", "℃": "°C", "mg%": "mg/dL", "°%": "%", "kg": "kg", "cm": "cm"}.get(unit.lower(), unit)
