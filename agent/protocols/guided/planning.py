"""A whole plan under a grammar, drawn from the loop's own menu."""

from itertools import permutations

from agent.backends.protocol import Message, Request
from agent.lane import Lane
from agent.prompts.plans import as_plan, asking
from agent.protocols.grammar import either, one_of
from agent.protocols.guided import turns
from agent.protocols.guided.menu import Situation, menu
from agent.run import Step
from agent.task import Turn
from tools.convert import units_in
from tools.page.text.signs import inputs_of


def plan(lane: Lane, question: str, steps: list[Step]) -> Turn:
    """The loop's own examples and menu, so that a small model plans with the help that ReAct gets."""
    now = turns.situation(lane, question, "", steps)
    messages: list[Message] = []
    for example in now.examples:
        asked = Message("user", asking(example.question, []), () if messages else lane.images)
        messages += [asked, Message("assistant", as_plan(example.steps))]
    messages.append(Message("user", asking(question, steps)))
    grammar, offered = _grammar(now, lane)
    return Turn(Request(tuple(messages), turns.MAX_TOKENS, grammar=f" ?{grammar}"), offered)


def _grammar(now: Situation, lane: Lane) -> tuple[str, list[str]]:
    """A read of each value named, or else one action of the loop's menu; then one formula; then finish."""
    options = menu(now, set(lane.tools))
    actions = [option.pattern for option in options if option.tool != "finish"]
    lines, formulas = [either(actions)] if actions else [], []
    offered = [option.shown for option in options]
    if now.reads and now.reads.named and not now.steps:
        lines = [one_of(ways) for label in now.reads.named for ways in label][: lane.settings.max_steps]
        formulas = _formulas(now, len(lines))
        offered = [way for label in now.reads.named for ways in label for way in ways] + formulas
    plans = [[*lines, one_of(formulas)]] if formulas else []
    # As in the loop, it may not skip a sum that the nearest example shows.
    if not any(formula.partition("[")[0] in last.tools for last in now.examples[-1:] for formula in formulas):
        plans.append(lines)
    if len(actions) < len(options):
        plans.append([])
    grammar = either(
        r"\n".join(rf"{number}\. {line}" for number, line in enumerate([*plan, "finish"], 1))
        for plan in plans
    )
    return grammar, list(dict.fromkeys(offered))


def _formulas(now: Situation, count: int) -> list[str]:
    references = [f"#{number}" for number in range(1, min(count, 4) + 1)]
    pairs = list(permutations(references, 2))
    formulas = [f"convert[{a} to {unit}]" for a in references for unit in units_in(now.question)]
    if any("calc" in example.tools for example in now.examples):
        formulas += [f"calc[{a} {operator} {b}]" for a, b in pairs for operator in "-+*/"]
        formulas += [f"calc[abs({a} - {b})]" for a, b in pairs]
    if inputs_of(now.question):
        formulas += [f"map[{a}]" for a in references]
        formulas += [f"{tool}[{a}, {b}]" for a, b in pairs for tool in ("bmi", "map", "shock_index")]
    return formulas
