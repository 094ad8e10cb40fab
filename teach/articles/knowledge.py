"""Questions answered by search and lookup, and the small true wiki that they search."""

from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple

from teach.articles import words
from teach.articles.reading import open_library, search
from teach.wording import as_typed, capitalised, spell
from teach.work import Work, require
from tools.library.index import Entry, Index

Asked = tuple[str, str]  # a question and its answer
_OFFLINE = 0.2
CANNOT_SEARCH = "Search is unavailable, so I cannot look that up."
_OF_COUNTRY = ("capital", "currency", "language")
_OF_PERSON = ("country", "birthplace", "birth year")
_FAMILY_NAME_FIRST = ("China", "South Korea")


class Chain(NamedTuple):
    title: str
    sort: str
    year: str
    maker: str
    he: str
    calling: str
    town: str
    country: str
    born: str

    @property
    def slots(self) -> dict[str, str]:
        role, did, made = words("knowledge")["sorts"][self.sort].split()
        return {"it": _in_prose(self.title), "role": role, "did": did, "made": made}


class Hop(NamedTuple):
    """One fact, from one article."""

    title: str
    fact: str
    value: str
    keyword: str  # finds it, if the opening lacks it
    learnt: str
    typed: str = ""  # the question's name for the article, if that is not its title


@cache
def articles() -> dict[str, str]:
    rng, templates, texts = Random(0), words("knowledge")["articles"], {}

    def say(key: str, **slots: str) -> str:
        return capitalised(spell(templates[key], rng, **slots))

    def article(opening: list[str], below: list[str], heading: str) -> str:
        if rng.random() < 0.06:
            opening = [opening[0], say("padding"), *opening[1:]]
        return " ".join(opening) + (f"\n\n== {heading} ==\n{' '.join(below)}" if below else "")

    for chain in _chains():
        slots = {**chain.slots, "maker": chain.maker}
        when, dated = (f" in {chain.year}", say("dated", year=chain.year)) if chain.year else ("", "")
        texts[chain.title] = say("work", **slots, sort=chain.sort, when=when, dated=dated)
        country = _in_prose(chain.country)
        born = say("born", **slots, he=chain.he, town=chain.town, country=country, year=chain.born)
        sentences, shown = [say("person", **slots, calling=chain.calling), born], 1 + (rng.random() < 0.8)
        texts[chain.maker] = article(sentences[:shown], sentences[shown:], "Early life")
    for name, region, *values in _rows("countries"):
        facts = [say(fact, **{fact: value}) for fact, value in zip(_OF_COUNTRY, values, strict=True)]
        if rng.random() < 0.25:
            rng.shuffle(facts)
        shown, first = rng.choice((1, 2, 2, 3)), say("country", country=_in_prose(name), region=region)
        texts[name] = article([first, *facts[:shown]], facts[shown:], "Society")
    texts |= {name: say("term", name=name, meaning=meaning) for name, meaning in _rows("terms")}
    texts |= {name: say("river", name=name, region=region, sea=sea) for name, region, sea in _rows("rivers")}
    texts |= {name: say("element", name=name, symbol=s, number=n) for name, s, n in _rows("elements")}
    return texts


@cache
def library() -> Index:
    return Index(Entry(title, text) for title, text in articles().items())


def ask(work: Work) -> Work:
    if not work.chance(_OFFLINE):
        open_library(work, library())
    question, answer = work.rng.choices(list(KINDS), list(KINDS.values()))[0](work)
    return work.finish(as_typed(question, work.rng, " ".join(step.argument for step in work.steps)), answer)


def one_hop(work: Work) -> Asked:
    chain, about = work.pick(_chains()), work.pick(("maker", "maker", "year", "person", "country", "country"))
    if about == "person":
        fact = work.pick(_OF_PERSON)
        return _follow(work, _say(work, fact, who=chain.maker), [_of_person(chain, fact)])
    if about == "country":
        name, fact = work.pick(_rows("countries"))[0], work.pick(_OF_COUNTRY)
        return _follow(work, _say(work, fact, where=_in_prose(name)), [_of_country(name, fact)])
    hop = _maker(chain) if about == "maker" else _year(chain)
    return _follow(work, _say(work, about, **chain.slots), [hop])


def plain_fact(work: Work) -> Asked:
    fact = work.pick(("term", "term", "term", "sea", "symbol", "atomic number"))
    if fact == "term":
        name, meaning = work.pick(_rows("terms"))
        hop = Hop(name, "meaning", meaning, name, f"It is {meaning}.")
    elif fact == "sea":
        name, _, sea = work.pick(_rows("rivers"))
        hop = Hop(name, fact, sea, "flows", f"It flows into the {sea}.")
    else:
        name, symbol, number = work.pick(_rows("elements"))
        value = symbol if fact == "symbol" else number
        hop = Hop(name, fact, value, fact, f"The {fact} is {value}.")
    return _follow(work, _say(work, fact, name=name if fact == "sea" else name.lower()), [hop])


def two_hops(work: Work) -> Asked:
    chain = work.pick(_chains())
    if work.chance(0.3):
        fact = work.pick(_OF_COUNTRY)
        sentence = _say(work, fact, where=_say(work, "homeland", who=chain.maker))
        return _follow(work, sentence, [_of_person(chain, "country"), _of_country(chain.country, fact)])
    fact = work.pick(_OF_PERSON)
    sentence = _say(work, fact, who=_say(work, "person", **chain.slots))
    return _follow(work, sentence, [_maker(chain), _of_person(chain, fact)])


def three_hops(work: Work) -> Asked:
    chain, fact = work.pick(_chains()), work.pick(("capital", *_OF_COUNTRY))
    where = _say(work, "homeland", who=_say(work, "person", **chain.slots))
    hops = [_maker(chain), _of_person(chain, "country"), _of_country(chain.country, fact)]
    return _follow(work, _say(work, fact, where=where), hops)


def two_parts(work: Work) -> Asked:
    chain = work.pick(_chains())
    if work.chance(0.25):
        fact = work.pick(_OF_PERSON)
        sentence = _say(work, "maker_and", **chain.slots, then=_say(work, f"then.{fact}"))
        return _follow(work, sentence, [_maker(chain), _of_person(chain, fact)], parts=2)
    fact, named = work.pick(("capital", *_OF_COUNTRY)), work.chance(0.2)
    who = chain.maker if named else _say(work, "person", **chain.slots)
    hops = [_maker(chain), _of_person(chain, "country"), _of_country(chain.country, fact)]
    return _follow(work, _say(work, "both", who=who, fact=fact), hops[named:], parts=2)


def title_miss(work: Work) -> Asked:
    """The question's name for something is searched first, and the refusal lists the real title."""
    chain = work.pick(_chains())
    if chain.title.startswith("The "):
        typed = chain.title.removeprefix("The ")
        sentence = _say(work, "maker", **chain.slots | {"it": typed})
        return _follow(work, sentence, [_maker(chain)._replace(typed=typed)])
    fact, typed = work.pick(_OF_PERSON), chain.maker.split()[-1]
    require(typed not in articles() and chain.country not in _FAMILY_NAME_FIRST)
    return _follow(work, _say(work, fact, who=typed), [_of_person(chain, fact)._replace(typed=typed)])


def searched_sum(work: Work) -> Asked:
    first, second = work.rng.sample(_chains(), 2)
    if work.chance(0.6):
        sentence, goal = _say(work, "gap", a=first.maker, b=second.maker), "the years between the births"
        hops = [_of_person(first, "birth year"), _of_person(second, "birth year")]
    else:
        sentence, goal = _say(work, "age", **first.slots), "the age: year made minus birth year"
        dated = _maker(first)._replace(fact=f"year and {first.slots['role']}", value=_year(first).value)
        dated = dated._replace(learnt=f"It is by {first.maker}, from {first.year}.")
        hops = [dated, _of_person(first, "birth year")]
    earlier, later = sorted(int(hop.value) for hop in hops)
    require(later - earlier >= 2)
    work.aim(goal)
    asked, answer = _follow(work, sentence, hops), f"{later - earlier} years"
    work.reasoning.append(f"{later} - {earlier} = {later - earlier}.")
    if asked[1] == CANNOT_SEARCH:
        work.unaided = answer
        return asked
    work.do("Now the difference.", "calc", f"{later} - {earlier}")
    return sentence, answer


def _follow(work: Work, sentence: str, hops: list[Hop], parts: int = 1) -> Asked:
    """Search for each fact in turn. The last `parts` facts are the answer."""
    answer = "; ".join(capitalised(hop.value) for hop in hops[-parts:])
    goal = work.goal or " and ".join(f"the {hop.fact}" for hop in hops[-parts:])
    ending = "" if work.goal else f"So {goal} {'are' if parts > 1 else 'is'} {answer}."  # or a sum follows
    work.aim(goal)
    work.reasoning += filter(None, [*(hop.learnt for hop in hops), ending])
    if work.context.library is None:
        query = hops[0].typed or hops[0].title
        work.do(f"I search for {query}.", "search", query)
        work.known, work.unaided = "Search is unavailable.", answer
        return sentence, CANNOT_SEARCH
    for hop in hops:
        if not _holds(search(work, hop.typed or hop.title, hop.title), hop):
            work.known = "The opening does not say."
            require(_holds(work.do(f"I look up {hop.keyword}.", "lookup", hop.keyword).text, hop))
        work.known = hop.learnt
    work.known = f"{work.known} {ending}".strip()
    return sentence, answer


def _holds(text: str, hop: Hop) -> bool:
    """A value counts only beside its keyword: "English" in passing does not state a language."""
    stated = hop.fact not in (*_OF_COUNTRY, *_OF_PERSON) or hop.keyword in text.lower()
    return stated and all(part in text for part in hop.value.split(", "))


def _maker(chain: Chain) -> Hop:
    role = chain.slots["role"]
    return Hop(chain.title, role, chain.maker, chain.slots["made"], f"The {role} is {chain.maker}.")


def _year(chain: Chain) -> Hop:
    require(chain.year)
    return Hop(chain.title, "year", chain.year, chain.slots["made"], f"It dates from {chain.year}.")


def _of_person(chain: Chain, fact: str) -> Hop:
    value = (chain.country, f"{chain.town}, {chain.country}", chain.born)[_OF_PERSON.index(fact)]
    return Hop(chain.maker, fact, value, "born", f"{chain.maker} was born in {_in_prose(value)}.")


def _of_country(name: str, fact: str) -> Hop:
    value = next(row for row in _rows("countries") if row[0] == name)[2 + _OF_COUNTRY.index(fact)]
    return Hop(name, fact, value, fact, f"The {fact} is {'the ' * (fact == 'currency')}{value}.")


def _in_prose(title: str) -> str:
    table = words("knowledge")
    return "the " * (title in table["with_the"]) + (title.lower() if title in table["common"] else title)


@cache
def _rows(key: str) -> list[list[str]]:
    return [row.split("; ") for row in words("knowledge")[key]]


def _chains() -> list[Chain]:
    return [Chain(*row) for row in _rows("chains")]


def _say(work: Work, key: str, **slots: str) -> str:
    return spell(words(f"knowledge.ask.{key}"), work.rng, **slots)


KINDS: dict[Callable[[Work], Asked], float] = {
    one_hop: 14,
    plain_fact: 12,
    two_hops: 12,
    three_hops: 10,
    two_parts: 30,
    title_miss: 4,
    searched_sum: 6,
}
