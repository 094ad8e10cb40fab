"""What can be done with readings: how people ask for each thing, and how a tool's call does it."""

from typing import NamedTuple


class Operation(NamedTuple):
    asks: str  # words that call for it
    does: str  # a call that is this and nothing else
    serves: str = ""  # other calls that will do
    allows: str = ""  # words that may mean it, but need not
    function: str = ""  # calc's, where it takes one row


_EITHER_END = r"worst|best|worse|extreme|range|swing|spread|next|second|apart|cap\w*|limit\w*|max\w*"
_LIMIT = r" (?:the )?[$£€₹]?\d+(?![\d:]| ?[ap]m| ?h\b| ?h(?:ou)?rs?| ?min| ?days?)"
_WINDOW = r"between|from|since|after|before|until|till|up to|prior to"
_COMPARES = r"[<>=]| is |range|target|limit"
_SUBTRACTS = r" - |change\(|spread\(|diff\(|date_diff"

OPERATIONS = {
    "the highest": Operation(
        r"highest|t?max(?:imum|imal)?|peak(?:ed|s)?|greatest|largest|fastest|biggest|most expensive"
        r"|how (?:high|fast) did",
        r"(?:max|highest)\(",
        r"spread\(|longest\(|diff\(|highest |max\w* ",
        rf"{_EITHER_END}|\w{{3,}}est|high\w*|top\w*|most|spik\w+|lead\w*|bad\w*|up|ceiling|more than|exceed\w*|reach\w*",
        "max",
    ),
    "the lowest": Operation(
        r"lowest|minimum|(?<![/\w])(?<!per )(?<!\d )min|nadir|trough|smallest|slowest|cheapest|shortest|fewest"
        r"|bottom(?:ed)? out|how low did",
        r"(?:min|lowest)\(",
        r"spread\(|diff\(|lowest ",
        rf"{_EITHER_END}|\w{{3,}}est|low\w*|least|bottom\w*|bad\w*|hypo\w+|desat\w*|top\w*|ceiling|dip\w*|drop\w*|f[ae]ll|down|floor|exceed\w*|more",
        "min",
    ),
    "the mean": Operation(
        r"averag\w+|avg|mean(?! (?:by|that|for|to)\b|\W*$)",
        r"(?:mean|avg|average)\(",
        r" / |to \S+/h|average ",
        r"mean|typical\w*|running|usual\w*|per hour|hourly",
        "mean",
    ),
    "the median": Operation("median", r"median\(", "", "middle", "median"),
    "a total": Operation(
        r"total\w*|sum|altogether|combined|cumulative|add(?:ed)? (?:\w+ )?up|in all",
        r"(?:sum|total)\(",
        r" [+*] | to \S+\]|count\(|hours\(|total|GCS|news",
        r"how (?:much|many)|balance|net|outputs?|inputs?|intake|in|out|ins|add\w*|positive|negative|all|over|day|urine",
        "sum",
    ),
    "an addition": Operation(
        "",
        r"\w \+ \w",
        "",
        r"add\w*|plus|sum|total|together|altogether|combined|both|later|after|more|next|again|if|.*\+.*"
        r"|average|mean|MAP|gap|when|time|in all|with|incl\w*|tip|up|rise\w*",
    ),
    "a count": Operation(
        r"how many (?!(?:\w+ )?(?:times (?:the|his|her|as|\w+er)|more|fewer|less)\b)(?:\w+ ){0,2}(?:times|readings"
        r"|values|checks|occasions|episodes|entries|sets)|how many of|in how many|number of (?:\w+ ){0,2}"
        r"(?:times|readings|values)|count (?:the|how)",
        r"(?:count|len)\(",
        r"frequency| / |hours\(",
        r"how (?:many|often|frequently)|number|no\.|count\w*|tally|times",
    ),
    "a length of time": Operation(
        r"how long|duration|how many (?:hours|minutes)",
        r"(?:hours|longest)\(",
        rf"{_SUBTRACTS}| / |count\(",
        r"hours?|hrs|time|long\w*|stretch|run|\S*kg/h\w*",
    ),
    "a change": Operation(
        r"(?<!much )change[sd]?(?! (?:to|over)\b)|differen\w+|delta|by how much|gap|how (?:much|far(?! down| up)|many) (?:\w+ ){0,6}"
        r"(?:higher|lower|more|less|fewer|r[io]sen?|f[ae]ll(?:en)?|drop\w*|[id][ne]crease\w*|up|down|above|below)"
        r"|(?:rise|drop|fall|jump|increase|decrease) in",
        r"(?<!_)(?:change|diff)\(",
        rf"{_SUBTRACTS}|row\[|changes|[<>]",
        r"chang\w+|r[io]se\w*|f[ae]ll\w*|drop\w*|jump\w*|[id][ne]creas\w+|step|mov\w+|minus|up|down|net|\w+er",
        "change",
    ),
    "a percentage": Operation(
        r"(?:what|as a|by) (?:percent\w*|%|proportion|fraction|share)|(?:percent\w*|%) (?:of|change)",
        r"(?:share|percent_change)\(",
        r"%| / ",
        r"percent\w*|.*%.*|proportion|fraction|share|how much of|relative",
        "percent_change",
    ),
    "a ratio": Operation(r"ratio|divided by|how many times (?:the|his|her|as|\w+er)", "", r" / |ratio"),
    "a trend": Operation(
        r"trend\w*|direction|heading|which way|rising|falling|increasing|decreasing|up,? or (?:go\w* )?down",
        "",
        rf"row\[|review\[|{_SUBTRACTS}|[<>]",
    ),
    "the first": Operation(
        r"first(?![,:])|earliest|initial",
        r"at first|first\(",
        r"first|when\(|row\[|change\(|nth\(",
        r"start\w*|begin\w*|began|open\w+|admi\w+|arriv\w+|baseline|after|next|when|time|following|since|1st"
        r"|onset|oldest|original\w*|came|before|earl\w+|end|once|later",
    ),
    "the latest": Operation(
        r"latest|most recent|(?:the|his|her|was|'s) last(?! \d)|current(?:ly)?|right now|at the moment(?! of)",
        "",
        r"last|previous|row\[|change\(|review\[|drugs|^(?!.*(?: at |\())",
    ),
    "another place in the order": Operation(
        r"second|third|fourth|2nd|3rd|4th|penultimate|next (?:high|low)est",
        r"nth\(|(?:highest|lowest)\(.*, ?\d",
        r"previous|\d\)| at \d",
        r"next|fifth|\dth|runner|ignor\w+|exclud\w+|but one|apart|before|leav\w+|other|number|without|ago",
    ),
    "what came before": Operation(
        r"before(?! (?:round|disc|tax|I |we ))|prior to|until|till|previous|preceding|earlier",
        r"\b(?:before|until|previous|prior to)\b",
        rf"{_WINDOW}| to |{_SUBTRACTS}| / |row\[",
        r"before|delta|drop\w*|r[io]se\w*|second|up to|by|last|leading|ago|prev|prior|ahead|through|yesterday|chang\w+|since|old\w*|pre|then",
    ),
    "what came after": Operation(
        r"after(?! (?:disc|tax|the (?!\w+ (?:was|of))))|since|later|following|onwards?",
        r"\b(?:after|since)\b",
        rf"between|from|{_SUBTRACTS}| \+ |[<>]|review\[",
        r"after|from|next|once|past|post|beyond|start\w*|then",
    ),
    "a stretch of time": Operation(
        r"overnight|this (?:morning|afternoon|evening)|(?:last|past|first) (?!24)\w+ (?:h|hrs?|hours)",
        r"overnight|this (?:morning|afternoon|evening)|(?<!at )(?:last|past|first) \w+ ?h",
        rf"{_WINDOW}| at \d|\d\)",
        r"\w*night|morning|afternoon|evening|h|hrs?|hours?|\d+h\w*",
    ),
    "another row's moment": Operation(
        r"while|whenever|at (?:the same|that) (?:time|point)|(?<=\w )(?<!and )(?<!me )(?<!know )when (?:the|his|her|s?he)",
        r"\w (?:when|while|where) ",
        r" and |when\(| at \d",
        r"when|time|then|during|at|on|in|with|where|moment",
    ),
    "a test for above": Operation(
        rf"(?:above|(?<!spread )over|exceed\w*|(?:more|higher|greater) than|at least){_LIMIT}|\d\S* or (?:more|above|higher)",
        "",
        rf">|{_SUBTRACTS}|min\(|max\(",
    ),
    "a test for below": Operation(
        rf"(?:below|under|beneath|(?:less|lower|fewer) than){_LIMIT}|\d\S* or (?:less|below|lower|under)",
        "",
        rf"<|{_SUBTRACTS}|min\(",
    ),
    "a test against the printed limits": Operation(
        r"(?:ab)?normal|(?:in|within|outside|of|above|below|under|on|at) (?:\w+ )?(?:range|target|goal)",
        "",
        r"range|target|limit|goal|review\[|BMI",
    ),
    "a whole day's amount": Operation(
        r"daily|(?:per|an?|each) day|(?:per|in|over) 24 ?h\w*", "", r"freq|\w\(| [*/] | to |row\[|24"
    ),
    "leaving something out": Operation(
        r"exclud\w+|except|ignor\w+|(?:leav\w+|left) out|apart from|not counting|other than",
        "",
        rf"{_SUBTRACTS}|\d\)|before|after|{_COMPARES}",
    ),
}
