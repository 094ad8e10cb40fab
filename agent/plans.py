"""Ask for a whole plan, and read it. A plan is numbered actions, in which #1 stands for step 1's result."""

import re
from collections.abc import Collection, Iterable
from itertools import permutations

from agent import free
from agent.backends.protocol import Message, Request
from agent.guided import turns
from agent.guided.examples import nearest
from agent.guided.grammar import either, one_of
from agent.guided.menu import Situation, menu
from agent.guided.reads import reads_for
from agent.lane import Lane
from agent.parser import parse_step
from agent.parser.channels import split_channels
from agent.plain_text import neutralise
from agent.run import Step
from tools.convert import units_in
from tools.page.content import Page
from tools.page.signs import inputs_of

RULES = (
    "Write a complete plan before anything is run: one `tool[argument]` a line, numbered from 1, ending with "
    "`finish`. Write #1 for the result of step 1. You will answer after the plan has run."
)
AGAIN = "The last step failed. Write a new plan for what remains, numbered from 1."
_LINE = re.compile(r"^[ \t*#]*(?:step )?(\d{1,2})[.):][* ]*(.+)$", re.IGNORECASE | re.MULTILINE)


def plan_request(lane: Lane, question: str, steps: list[Step]) -> Request:
    """`steps` are those of a plan that failed."""
    history = [neutralise(f"{step.tool or ''} {step.argument} → {step.observation}") for step in steps]
    asking = "\n".join([f"Question: {neutralise(question)}", *history, AGAIN if steps else "Write the plan."])
    if lane.mode == "guided":
        return _guided_request(lane, question, steps, asking)
    opening, example = free.worked_example(lane)
    tools, shown = "\n".join(free.tool_lines(lane)), f"{opening}\n{_as_plan(example)}"
    text = "\n\n".join([free.CARE, RULES, f"You may use:\n{tools}", shown, asking])
    return Request((Message("user", text, lane.images),), free.MAX_TOKENS)


def read_plan(text: str, tools: Collection[str]) -> list[tuple[int, Step]]:
    """The numbered steps before `finish`. One that cannot be read is an error, as in the loop."""
    visible = split_channels(text).visible
    lines = _LINE.findall(visible) or list(enumerate(visible.strip().splitlines() or [""], 1))
    plan = []
    for number, line in lines:
        parsed = parse_step(line, tools)
        if parsed.tool == "finish" or re.match(r"\W*finish\b", line, re.IGNORECASE):
            break
        step = Step(
            tool=parsed.tool, argument=parsed.argument, observation=parsed.problem, error=not parsed.tool
        )
        plan.append((int(number), step))
    return plan


def filled_in(step: Step, done: dict[int, Step]) -> Step:
    """Put each earlier result in its place. If one has no short result, the step becomes an error."""

    def result(reference: re.Match[str]) -> str:
        earlier = done.get(int(reference[1]), Step())
        if step.tool == "calc" and earlier.value is not None:
            return f"({earlier.value:.12g})" if earlier.value < 0 else f"{earlier.value:.12g}"
        if earlier.answers and (earlier.value is not None or len(earlier.cells) < 2):
            return earlier.answers[0]
        step.observation, step.error = f"{reference[0]} is not an earlier step with a single result.", True
        return reference[0]

    step.argument = re.sub(r"#E?(\d{1,2})\b", result, step.argument)
    return step


def _as_plan(example: Iterable[tuple[str, str, str]]) -> str:
    """A worked example of the loop, as it would have been planned."""
    lines: list[str] = []
    results: dict[str, str] = {}
    for number, (_, action, observation) in enumerate(example, 1):
        for value, reference in results.items():
            action = re.sub(rf"(?<=[\[( ]){re.escape(value)}(?=[\]), ])", reference, action)
        lines.append(f"{number}. {'finish' if action.startswith('finish') else action}")
        if value := observation.partition(" = ")[2]:
            results |= dict.fromkeys([value, value.split()[0], value.split("/")[0]], f"#{number}")
    return "\n".join(lines)


def _guided_request(lane: Lane, question: str, steps: list[Step], asking: str) -> Request:
    """The loop's own examples and menu, so that a small model plans with the help that ReAct gets."""
    page = lane.page() if lane.images else Page()
    examples = nearest(question, page, image=bool(lane.images), tools=set(lane.tools))
    messages: list[Message] = []
    for example in examples:
        asked = Message(
            "user", f"Question: {example.question}\nWrite the plan.", () if messages else lane.images
        )
        messages += [asked, Message("assistant", _as_plan(example.steps))]

    reads = reads_for(question, page) if lane.images else None
    grammar = _grammar(Situation(question, "", reads, examples, steps), lane)
    return Request((*messages, Message("user", asking)), turns.MAX_TOKENS, grammar=f" ?{grammar}")


def _grammar(now: Situation, lane: Lane) -> str:
    """A read of each value named, or else one action of the loop's menu; then one formula; then finish."""
    options = menu(now, set(lane.tools))
    actions = [option.pattern for option in options if option.tool != "finish"]
    lines, formulas = [either(actions)] if actions else [], []
    if now.reads and now.reads.named and not now.steps:
        lines = [one_of(ways) for label in now.reads.named for ways in label][: lane.settings.max_steps]
        formulas = _formulas(now, len(lines))
    plans = [[*lines, one_of(formulas)]] if formulas else []
    # As in the loop, it may not skip a sum that the nearest example shows.
    if not any(formula.partition("[")[0] in last.tools for last in now.examples[-1:] for formula in formulas):
        plans.append(lines)
    if len(actions) < len(options):
        plans.append([])
    return either(
        r"\n".join(rf"{number}\. {line}" for number, line in enumerate([*plan, "finish"], 1))
        for plan in plans
    )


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
