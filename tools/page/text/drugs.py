"""Drugs that are given by infusion: their names on a ward, and the strength of a syringe."""

import re
from functools import lru_cache
from typing import NamedTuple

from tools.page.text.signs import terms_of

# Not NA or NE for noradrenaline: they are sodium and neutrophils too. An alias file can settle that.
DRUGS = (
    "noradrenaline norepinephrine noradrenalin norad noradr nad norepi levophed levo",
    "adrenaline epinephrine adrenalin adren adr epi",
    "vasopressin argipressin vaso avp",
    "metaraminol aramine metaram",
    "phenylephrine neosynephrine phenyl neo",
    "dobutamine dobut dobu",
    "dopamine dopa",
    "milrinone",
    "amiodarone amio",
    "nitroglycerin nitroglycerine trinitrate gtn ntg",
    "labetalol",
    "diltiazem dilt cardizem",
    "esmolol",
    "nicardipine cardene",
    "propofol diprivan prop ppf",
    "midazolam midaz versed",
    "dexmedetomidine dexmed dexdor precedex",
    "clonidine",
    "ketamine",
    "fentanyl fent",
    "alfentanil alfent",
    "remifentanil remifent remi",
    "morphine morph",
    "atracurium atrac",
    "cisatracurium cisatra cisat nimbex",
    "rocuronium roc",
    "insulin actrapid",
    "heparin ufh",
    "furosemide frusemide lasix",
)
_DRUG_OF = {term.text: names.split()[0] for names in DRUGS for term in terms_of(names)}
_MASS = r"(?:mg|mcg|microg(?:ram)?s?|[µμun]g|g|units?|i?u|mmol)"
RATE_UNIT = r"(?<![a-z])(?:m[l1I]s?|cc) ?(?:/|per) ?h(?:r|our)?\b"
DOSE_UNIT = rf"(?<![a-z]){_MASS} ?/ ?(?:kg ?/ ?)?(?:min|h|hr|hour)\b"
STRENGTH = re.compile(rf"\d[\d.,]* ?(?:{_MASS} ?(?:/|in) ?(?:\d+ ?)?m[l1]s?\b|%)", re.IGNORECASE)


class DrugMention(NamedTuple):
    start: int
    end: int
    drug: str


def drugs_in(text: str) -> list[DrugMention]:
    named = [(term, _DRUG_OF.get(re.sub(r"\d.*", "", term.text))) for term in terms_of(text)]
    return [DrugMention(term.start, term.end, drug) for term, drug in named if drug]


@lru_cache(maxsize=4096)
def drug_in(text: str) -> str | None:
    return next((mention.drug for mention in drugs_in(text)), None)


def without_strength(label: str) -> str:
    return " ".join(STRENGTH.sub("", label).split())
