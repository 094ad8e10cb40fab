"""Drugs: their names on a ward, which are given by infusion, and the strength of a syringe."""

import re
from functools import lru_cache
from typing import NamedTuple

from tools.page.text.signs import keys_in, terms_of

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
# Other drugs, with their brands and their names abroad. A row of one of these may be a level, not a rate.
_OTHERS = (
    "paracetamol acetaminophen tylenol panadol calpol dolo apap, ibuprofen advil motrin nurofen brufen, "
    "aspirin ecosprin, diclofenac voltaren voltarol, ketorolac toradol, oxycodone oxynorm endone "
    "roxicodone, hydromorphone dilaudid, pethidine meperidine demerol, tramadol ultram, gabapentin "
    "neurontin, pregabalin lyrica, naloxone narcan, lidocaine lignocaine xylocaine, piperacillin tazocin "
    "zosyn piptaz, amoxiclav augmentin clavulanate, amoxicillin amoxycillin amoxil, ceftriaxone rocephin, "
    "cefazolin cephazolin ancef, cefalexin cephalexin keflex, meropenem merrem meronem, metronidazole "
    "flagyl, azithromycin zithromax, ciprofloxacin cipro ciproxin, levofloxacin levaquin, vancomycin vanc "
    "vancocin, trimoxazole cotrimoxazole bactrim septrin, fluconazole diflucan, aciclovir acyclovir "
    "zovirax, enoxaparin clexane lovenox, dalteparin fragmin, warfarin coumadin, apixaban eliquis, "
    "rivaroxaban xarelto, clopidogrel plavix, ticagrelor brilinta brilique, atorvastatin lipitor, "
    "rosuvastatin crestor, simvastatin zocor, amlodipine norvasc, metoprolol lopressor betaloc, bisoprolol "
    "cardicor concor, carvedilol coreg, lisinopril zestril, ramipril tritace altace, losartan cozaar, "
    "digoxin lanoxin, spironolactone aldactone, bumetanide bumex, ondansetron zofran emeset, metoclopramide "
    "reglan maxolon, omeprazole losec prilosec, pantoprazole protonix pantocid, esomeprazole nexium, senna "
    "senokot, macrogol movicol miralax laxido, salbutamol albuterol ventolin, ipratropium atrovent, "
    "dexamethasone decadron, methylprednisolone solumedrol medrol, metformin glucophage, glargine lantus, "
    "lispro humalog, aspart novorapid novolog, semaglutide ozempic, levothyroxine thyroxine synthroid "
    "eltroxin, lorazepam ativan, diazepam valium, haloperidol haldol, quetiapine seroquel, sertraline "
    "zoloft, donepezil aricept, levetiracetam keppra, phenytoin dilantin epanutin, alendronate alendronic "
    "fosamax, careldopa sinemet carbidopa, hyoscine scopolamine, glycopyrronium glycopyrrolate robinul, "
    "magnesium mgso4"
)
_GENERIC_OF = {t.text: names.split()[0] for names in _OTHERS.split(",") for t in terms_of(names)}
# By the stems of their generic names.
KINDS = {
    "antibiotic": r"cillin|amoxiclav|\bce(?:f|ph)|penem|(?:thro|vanco|clinda|tobra|dapto|fosfo)mycin|micin"
    r"|amikacin|oxacin|cycline|nidazole|trimethoprim|trimoxazole|furantoin|planin|zolid|aztreonam|colist",
    **dict.fromkeys(("anticoagulant", "bloodthinner"), r"parin|xaban|gatran|warfarin|argatroban"),
    "antiplatelet": r"aspirin|grel|dipyridamole",
    "antiemetic": r"setron|metoclopramide|cyclizine|prochlorperazine|domperidone|droperidol",
    "betablocker": r"[aio]lol\b|carvedilol",
    "diuretic": r"semide|bumetanide|thiazide|indapamide|spironolactone|eplerenone|metolazone|amiloride",
    "laxative": r"senna|macrogol|lactulose|docusate|bisacodyl|polyethylene",
    "opioid": r"(?<!apo)morph|codone|codeine|fentan|tramadol|tapentadol|pethidine|methadone|buprenorphine",
    "ppi": r"(?<!pi)prazole",
    "statin": r"vastatin",
}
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


def generics_in(text: str) -> set[str]:
    """A text's words, with each drug under one name."""
    text = re.sub(r"(?i)sodium chloride|normal saline|\bnacl\b", "saline", text)
    return {drug_in(key) or _GENERIC_OF.get(key, key) for key in keys_in(text)}


def without_strength(label: str) -> str:
    return " ".join(STRENGTH.sub("", label).split())
