"""The names of vital signs and common laboratory tests, in English and as a few other languages print them.

Names are separated by commas. Those after a bar count only as a whole printed label: in a sentence they
usually mean something else.
"""

NAMES = {
    "hr": "heart rate, hr, pulse, pulse rate, heartbeat, heart beat, heartbeats, cardiac rate, ventricular "
    "rate, beats per minute, beats a minute, heart beating, heart going, heart racing, apex beat, apical "
    "rate, puls, pouls, pulso, herzfrequenz, tachycardia, tachycardic, bradycardia, bradycardic, heart, "
    "heart speed | p, pr, hf, fc, bpm, ecg rate, h rate",
    "bp": "blood pressure, bp, nibp, nbp, abp, ibp, pressure, arterial pressure, cuff pressure, cuff "
    "reading, arterial line, art line, blood press, blutdruck, hypertension, hypertensive, hypotension, "
    "hypotensive, systolic over diastolic | art, ta, pa, cuff, a line, sys dia, sbp dbp, systolic "
    "diastolic, bp sys dia",
    "sbp": "systolic, sbp, systolic blood pressure, systolic pressure, systolic bp, bp systolic, sys bp, bp"
    " sys, blood pressure systolic, top number, upper number, top figure, upper figure, top value, upper "
    "value, nibp sys, nibp systolic, abp sys, art sys, syst | sys, nbps, abps, bps",
    "dbp": "diastolic, dbp, diastolic blood pressure, diastolic pressure, diastolic bp, bp diastolic, dia "
    "bp, bp dia, blood pressure diastolic, bottom number, lower number, bottom figure, lower figure, bottom"
    " value, nibp dia, nibp diastolic, abp dia, art dia, diast | dia, dias, nbpd, abpd, bpd",
    "map": "map, mean arterial pressure, mean arterial blood pressure, mean arterial, mean pressure, mean "
    "bp, bp mean, nibp mean, abp mean, art mean, mean art pressure, mean blood pressure, average arterial "
    "pressure | maps, mbp, nbpm, abpm",
    "rr": "respiratory rate, rr, resp rate, resp, resps, respiration, respirations, respiration rate, "
    "breathing rate, rate of breathing, breath rate, breathing, breaths, breaths per minute, breaths a "
    "minute, respiratory frequency, atemfrequenz, tachypnoea, tachypnea, breathe, total rate, "
    "rate total | ftot, f total, r, af, fr, respiratory",
    "spo2": "spo2, sao2, sats, saturation, oxygen saturation, o2 saturation, o2 sat, o2 sats, oxygen sat, "
    "oxygen sats, oxygen level, o2 level, blood oxygen, blood oxygen level, blood oxygen saturation, pulse "
    "ox, pulse oximetry, pulse oximeter, oximetry, oximeter, oxygenation, saturating, hypoxic, oxygen in "
    "the blood, oxygen percentage, oxygen reading, sat reading | sat, spo, so2, pox",
    "temp": "temperature, temp, body temperature, core temperature, tmax, fever, febrile, feverish, pyrexia, "
    "how hot, how warm, thermometer, temperatur, temperatura, how cold | t, tmp, tymp, tympanic",
    "oxygen": "oxygen, o2, supplemental oxygen, supplemental o2, oxygen flow, o2 flow, oxygen flow rate, "
    "air or oxygen, air or o2, air o2, air oxygen, oxygen therapy, o2 therapy, oxygen delivery, o2 "
    "delivery, o2 device, inspired o2, inspired oxygen, room air | flow, device",
    "fio2": "fio2, fraction of inspired oxygen, inspired oxygen fraction | fo2i",
    "etco2": "etco2, end tidal co2, end tidal carbon dioxide | end tidal",
    "acvpu": "acvpu, avpu, consciousness, level of consciousness, conscious level, alertness, "
    "responsiveness, mental status | loc, neuro, conscious",
    "gcs": "gcs, glasgow coma scale, glasgow coma score, glasgow, coma score, coma scale",
    "gcs_eye": "gcs eye, gcs e, eye opening, eye response, eye score | eye, eyes, eyes open, e",
    "gcs_verbal": "gcs verbal, gcs v, verbal response, verbal score, best verbal | verbal, v",
    "gcs_motor": "gcs motor, gcs m, motor response, motor score, best motor | motor, m",
    "pain": "pain, pain score, pain level, pain scale, pain rating | nrs, vas",
    "weight": "weight, wt, body weight, bodyweight, how heavy, weigh, weighs, weighed, weighing, body mass,"
    " gewicht, poids, peso, heavy, how many kilos, how many kilograms, how many pounds | w, wgt, mass, bw",
    "height": "height, ht, how tall, stature, body height, body length, grosse, taille, tall | hgt, length,"
    " talla",
    "age": "age, how old, aged",
    "glucose": "glucose, blood glucose, blood sugar, sugar, bgl, bsl, cbg, glycaemia, glycemia, gluc, "
    "capillary glucose, fingerstick, glukose, glucosa, glycemie, blutzucker, glicemia, glicose, glucosio "
    "| bg, bm, bms, cbgs, accucheck, accuchek, dex stick, bs, glu, cglu, rbs, fbs, grbs",
    "urine": "urine, urine output, urinary output, urine volume, urine out, diuresis, uop, uo "
    "| pee, wee, output, foley, idc, void, voids, voided",
    "urine_protein": "urine protein, proteinuria",
    "fetal_hr": "fetal heart rate, foetal heart rate, fetal heart, foetal heart, fetal hr, fhr | fh, fhs",
    "cervix": "cervix, cervical dilatation, cervical dilation | dilatation, dilation",
    "intake": "fluid intake, intake, fluids in, fluid input | input",
    "cvp": "cvp, central venous pressure",
    "pap": "pulmonary artery pressure, pulmonary arterial pressure, pa pressure | pap, pap s/d, pa s/d",
    "pa_systolic": "pa systolic, pap systolic, pulmonary artery systolic | pas, pasp",
    "pa_diastolic": "pa diastolic, pap diastolic, pulmonary artery diastolic | padp",
    "cardiac_output": "cardiac output | co, cco",
    "cardiac_index": "cardiac index | ci, cci",
    "svo2": "svo2, mixed venous saturation, mixed venous oxygen saturation, mixed venous sat",
    "cpp": "cpp, cerebral perfusion pressure",
    "motor_block": "motor block, bromage",
    "nausea": "nausea score, nausea and vomiting score, ponv | n&v, n&v score",
    "icp": "icp, intracranial pressure",
    "abdominal_pressure": "abdominal pressure, intra abdominal pressure, bladder pressure | iap",
    "peep": "peep, positive end expiratory pressure",
    "tidal_volume": "tidal volume, tidal vol, vte, vt | tv, vti, tidals",
    "vent_mode": "ventilator mode, vent mode, ventilation mode, mode of ventilation | mode, vent",
    "vent_rate": "set rate, set rr, rr set, rate set, set respiratory rate, set resp rate, vent rate, "
    "ventilator "
    "rate, ventilator respiratory rate, set frequency, mandatory rate, backup rate | f, fset, freq",
    "peak_pressure": "peak pressure, peak inspiratory pressure, peak airway pressure, ppeak | pip, ppk",
    "plateau_pressure": "plateau pressure, plateau, pplat, p plat, pplateau | plat",
    "airway_pressure": "mean airway pressure, pmean, p mean | mpaw",
    "driving_pressure": "driving pressure",
    "inspiratory_pressure": "inspiratory pressure, pinsp, p insp, ipap, pressure control",
    "pressure_support": "pressure support, psupp, psupport, p supp | ps, asb",
    "minute_volume": "minute volume, minute ventilation, min vol | mv, ve, mve",
    "ie_ratio": "ie ratio, i e ratio, inspiratory to expiratory ratio | ie",
    "peak_flow": "peak flow, peak expiratory flow, pefr | pef",
    "capillary_refill": "capillary refill, capillary refill time, cap refill | crt",
    "sedation": "sedation, sedation score, sed score, rass",
    "bmi": "bmi, body mass index",
    "pulse_pressure": "pulse pressure | pp",
    "shock_index": "shock index | si",
    "news2": "news2, news 2, early warning score, national early warning score, news score, ews | news, "
    "news total",
    "sodium": "sodium, natrium, sodio | na, cna",
    "potassium": "potassium, kalium, potasio, potassio | k, pot",
    "chloride": "chloride, chlorid, chlorure, chlore, cloruro, cloro | cl, ccl",
    "bicarbonate": "bicarbonate, bicarb, bikarbonat, bicarbonato, hco3, chco3, total co2, co2 total, "
    "total carbon dioxide, carbon dioxide total | co2, tco2, bic, hc03",
    "urea": "urea, harnstoff, uree, ureum, ureia, azotemia, bun, blood urea, urea nitrogen, blood "
    "urea nitrogen",
    "creatinine": "creatinine, kreatinin, creatinina, kreatinine, creat | cr, crea, scr",
    "egfr": "egfr, gfr, glomerular filtration rate",
    "calcium": "calcium, kalzium, calcio | ca",
    "ionised_calcium": "ionised calcium, ionized calcium, calcium ionised, calcium ionized | ica, ical, ca2, "
    "cca2",
    "magnesium": "magnesium, magnesio | mg, mag",
    "phosphate": "phosphate, phosphorus, phosphat, fosforo | phos, po4",
    "haemoglobin": "haemoglobin, hemoglobin, hamoglobin, hemoglobine, hemoglobina, emoglobina, hb, "
    "hgb | thb, cthb",
    "hba1c": "hba1c, a1c, haemoglobin a1c, hemoglobin a1c, glycated haemoglobin, glycated hemoglobin, "
    "glycosylated haemoglobin, glycosylated hemoglobin",
    "haematocrit": "haematocrit, hematocrit, hamatokrit, hematocrite, hematocrito, hct, packed cell "
    "volume | pcv, crit",
    "white_cells": "wbc, wcc, white cells, white cell count, white count, white blood cells, white blood "
    "cell count, white blood count, leukocytes, leucocytes, leukocyte count, leukozyten, leucocitos, "
    "leucocyte count | tlc, wbcs, whites",
    "red_cells": "rbc, red cells, red cell count, red blood cells, red blood cell count, erythrocytes | rbcs",
    "platelets": "platelets, platelet count, plt, thrombocytes, thrombozyten, plaquettes, "
    "plaquetas, piastrine, plts",
    "neutrophils": "neutrophils, neutrophil count | neut, anc",
    "lymphocytes": "lymphocytes, lymphocyte count | lymph",
    "monocytes": "monocytes, monocyte count | mono, monos",
    "eosinophils": "eosinophils, eosinophil count | eos",
    "basophils": "basophils, basophil count | baso",
    "mch": "mch, mean cell haemoglobin, mean cell hemoglobin, mean corpuscular haemoglobin, mean corpuscular "
    "hemoglobin",
    "mchc": "mchc, mean cell haemoglobin concentration, mean cell hemoglobin concentration, mean corpuscular "
    "haemoglobin concentration, mean corpuscular hemoglobin concentration",
    "rdw": "rdw, red cell distribution width",
    "mpv": "mpv, mean platelet volume",
    "mcv": "mcv, mean cell volume, mean corpuscular volume",
    "crp": "crp, c reactive protein",
    "esr": "esr, sedimentation rate, sed rate",
    "lactate": "lactate, laktat, lactato, lactic acid | lac, lact, lactic, clac",
    "albumin": "albumin, albumine, albumina | alb",
    "protein": "total protein | protein, tp",
    "bilirubin": "bilirubin, total bilirubin, bili, bilirubine, bilirrubina, bilirubina | tbil",
    "direct_bilirubin": "direct bilirubin, bilirubin direct, conjugated bilirubin, bilirubin conjugated |"
    " dbil",
    "indirect_bilirubin": "indirect bilirubin, bilirubin indirect, unconjugated bilirubin",
    "alt": "alt, alanine aminotransferase, alanine transaminase, sgpt",
    "ast": "ast, aspartate aminotransferase, aspartate transaminase, sgot",
    "alp": "alp, alkaline phosphatase, alk phos, alkaline phos, alk phosphatase",
    "ggt": "ggt, gamma gt, gamma glutamyl transferase",
    "inr": "international normalised ratio, international normalized ratio | inr, last inr, pt inr",
    "aptt": "aptt, ptt, partial thromboplastin time",
    "d_dimer": "d dimer | dimer",
    "procalcitonin": "procalcitonin, procal",
    "ck": "creatine kinase, cpk | ck",
    "ldh": "ldh, lactate dehydrogenase",
    "bnp": "bnp, probnp, natriuretic peptide",
    "anion_gap": "anion gap",
    "troponin": "troponin, trop | tni, tnt, hs tni, hs tnt",
    "cholesterol": "cholesterol, total cholesterol, cholesterin, colesterol, colesterolo | chol",
    "ldl": "ldl, ldl cholesterol, cholesterol ldl, low density lipoprotein, bad cholesterol",
    "hdl": "hdl, hdl cholesterol, cholesterol hdl, high density lipoprotein, good cholesterol",
    "vldl": "vldl, vldl cholesterol",
    "non_hdl": "non hdl, non hdl cholesterol",
    "triglycerides": "triglycerides | tg, trig",
    "tsh": "tsh, thyroid stimulating hormone, thyrotropin",
    "free_t4": "free t4, ft4, t4 free, free thyroxine",
    "free_t3": "free t3, ft3, t3 free, free triiodothyronine",
    "b12": "b12, vitamin b12, cobalamin",
    "ferritin": "ferritin",
    "uric_acid": "uric acid, urate, harnsaure, acide urique, acido urico",
    "ph": "ph",
    "pao2": "pao2, po2, partial pressure of oxygen, arterial oxygen tension",
    "paco2": "paco2, pco2, partial pressure of carbon dioxide, carbon dioxide",
    "base_excess": "base excess | be, sbe, abe, beecf, cbase, base ecf, base b, base ecf c, base b c",
    "carboxyhaemoglobin": "carboxyhaemoglobin, carboxyhemoglobin, cohb, fcohb",
    "methaemoglobin": "methaemoglobin, methemoglobin, methb, fmethb",
}

# Names for several signs or drugs at once. Signs after a bar belong only where one of the others has a value.
GAS_SIGNS = (
    "ph paco2 pao2 base_excess | bicarbonate lactate fio2 ionised_calcium sodium potassium chloride glucose "
    "haemoglobin"
)
PANELS = {
    "blood gas, blood gases, gas, gases, abg, abgs, vbg, arterial gas, arterial blood gas, "
    "arterial blood gases, "
    "venous gas, venous blood gas": GAS_SIGNS,
    "ventilator settings, vent settings, ventilator, vent, ventilation, "
    "ventilation settings": "vent_mode peep "
    "tidal_volume vent_rate pressure_support inspiratory_pressure ie_ratio | fio2 peak_pressure "
    "plateau_pressure minute_volume",
    "fbc, cbc, full blood count, complete blood count, blood count": "white_cells platelets red_cells | "
    "haemoglobin haematocrit mcv mch mchc rdw neutrophils lymphocytes monocytes eosinophils basophils",
    "u&e, u&es, u and e, urea and electrolytes, electrolytes, renal function, kidney function, bmp, lytes, "
    "chem 7, renal, renal profile": "sodium potassium urea creatinine | chloride bicarbonate egfr",
    "lft, lfts, liver function, liver function tests, liver enzymes": "alt ast alp bilirubin | ggt albumin "
    "protein direct_bilirubin",
    "obs, observations, set obs, vitals, vital signs": "hr bp sbp dbp rr spo2 temp | map oxygen acvpu",
    "coags, coagulation, clotting, clotting screen": "inr aptt",
    "pressors, vasopressors": "noradrenaline adrenaline vasopressin metaraminol phenylephrine dopamine",
    "h&h, h and h": "haemoglobin haematocrit",
    "lipids, lipid profile": "cholesterol ldl hdl triglycerides",
    "tft, tfts, thyroid function": "tsh free_t4 free_t3",
}

# The pressure that each is the upper or the lower figure of.
HALF_OF = {"sbp": "bp", "dbp": "bp", "pa_systolic": "pap", "pa_diastolic": "pap"}

# Measures that are computed from other signs.
INPUTS = {
    "bmi": ("weight", "height"),
    "map": ("bp",),
    "shock_index": ("hr", "bp"),
    "pulse_pressure": ("bp",),
    "news2": (),  # its tool reads the page itself
}

# Fields of forms, each with its other names. Their values are words, so only the name shows a pair.
FIELDS = (
    "name, patient, patient name, patient's name, pt name, full name",
    "date of birth, dob, birth date, born, birthday",
    "mrn, hospital number, hospital no, record number, medical record number, patient id, nhs no, nhs number",
    "sex, gender",
    "ward, location",
    "bed, bed number, bed no",
    "room",
    "date",
    "time",
    "diagnosis, dx",
    "allergies, allergy, allergic",
    "consultant, doctor, physician, attending, clinician",
    "nurse",
    "specimen, sample",
    "note, notes, comment, comments, remarks, nursing note, nursing notes",
    "plan",
    "cashier",
)

_COLLECTED = r"(?:date |time |sample )?(?:collected|drawn)(?: on)?|(?:collection|sample) (?:date|time)"
# Whatever one of these fits is the same field, on a page or in a request.
SAME_FIELDS = (
    r"(?:patient|pt\.?|client|resident)(?:(?:'s)? name)?|(?:full )?name",
    r"(?:bill|(?:tax )?invoice|inv|receipt)\.? ?(?:number|no\.?|#)",
    r"(?:sales |total )?(?:tax|vat|gst|hst)(?: included| amount|\W+[\d.]+ ?%\)?)?",
    r"(?:less )?disc(?:ount)?(?:\W+[\d.]+ ?%\)?)?",
    r"service(?: charge| chg)?(?:\W+[\d.]+ ?%\)?)?",
    r"sub\W?total|gross (?:amount|amt)",
    r"magnesium sul(?:ph|f)ate(?: rate| infusion)?|mgso4(?: rate| infusion)?",
    r"(?:yesterday|previous(?: day| 24 ?h\w*)?)(?:'s)? (?:fluid )?balance",
    r"(?:fluid|uf|volume) remov(?:ed|al)",
    r"(?:stools?|bowels?(?: open\w*| movements?| motions?)?)(?: \(.*\))?",
    r"(?:requested|ordered|referred|ref\.?) by|(?:request|order|referr)ing (?:doctor|physician|clinician)",
    r"next of kin|nok|emergency contact",
    r"(?:contact|(?:tele)?phone|tel\.?|mobile) (?:number|no\.?)|(?:tele)?phone|tel\.?",
    r"trans(?:action)?\.?(?: ?(?:number|no\.?|#|id))?",
    r"waiter|waitress|server|served by",
    _COLLECTED,
    r"(?:date )?reported(?: on)?|report date",
    r"(?:number of|no\.? of|total) items|items? (?:sold|count)",
    r"(?:planned |proposed )?(?:operation|procedure|surgery)",
    r"smok(?:er|es|ing)(?: status| history)?|tobacco(?: use)?|do you smoke\??",
    r"(?:time (?:of )?)?last (?:ate|eat(?:en)?|meal|food|solids)(?: time)?",
    r"(?:time (?:of )?)?last (?:dr[aiu]nk|clear fluids?)(?: time)?",
    r"(?:do you take |(?:are you )?taking |on |any )*(?:anticoagula\w+|blood thinners?)\??",
)
# What answers a request where the page has no such label, though not the other way round.
STAND_INS = {
    r"date|time": _COLLECTED,
    r"card (?:number|no\.?|digits)": r".*[*x]{3} ?\d{4}",
    r"fast(?:ing|ed)(?: since| time)?": r"last (?:ate|meal|food|dr[ai]nk)",
    r"payment(?: method| type)?|method of payment|paid (?:by|with)": r"cash|.*(?:card|visa|debit|amex)\b.*",
}
# What a bill or a chart prints at its head with no label, and the shape of that line.
LETTERHEAD = {
    r"(?:name of (?:the )?)?(?:store|shop|merchant|retailer|restaurant|business|seller|vendor)(?: name)?": (
        r"^(?!.*(?:welcome|thank|receipt|invoice|copy))[^\d:]{4,}$"
    ),
    r"(?:chart |page )?title": r"^[^:]*[a-z]{3} [^:]*[a-z]{3}[^:]*$",
    r"(?:store |shop )?address": r"\d.* (?:st(?:reet)?|r(?:oa)?d|ave(?:nue)?|lane|drive|way|blvd)\b",
    r"(?:store |shop )?(?:tele)?phone(?: number)?": r"^\(?\d{3,5}\)?[ -]?\d{3,4}[ -]\d{3,4}$",
}
# A bill's lines that may be the same thing.
LIKE_FIELDS = (
    r"(?i)\b(?:disc(?:ount)?s?|sav(?:ings?|ed)|voucher|coupon|promo)\b",
    r"(?i)\b(?:tip|gratuity|service)\b",
    r"(?i)\b(?:card|visa|mastercard|debit|amex)$",
    r"(?i)\b(?:tax|vat|[cs]?gst)\b(?!.*(?:no|id|number|invoice))",
)
