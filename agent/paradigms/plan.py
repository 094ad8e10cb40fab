"""Plan-and-execute: every step is written first, then run without the model. One failure earns a new plan."""

import re
from collections.abc import Callable, Mapping

from agent.lane import Lane
from agent.loop import best_answer
from agent.paradigm import Ending, Paradigm
from agent.parser import Parsed, parse_step
from agent.parser.channels import split_channels
from agent.run import Step
from agent.task import Task
from tools.tool import Tool

_LINE = re.compile(r"^[ \t*#]*(?:step )?(\d{1,2})[.):][* ]*(.+)$", re.IGNORECASE | re.MULTILINE)


def solve(lane: Lane, question: str) -> Ending:
    task, steps = Task(question, thinks=False), list[Step]()
    for title in ("Plan", "New plan"):
        lane.open_section(title)
        plan = lane.remark(lane.protocol.plan(lane.given, question, steps))
        done: dict[int, Step] = {}
        for number, step in read_plan(plan, lane.given.tools, lane.protocol.read_step):
            if len(steps) == lane.given.max_steps:
                return best_answer(lane, task, steps, "step_limit")
            done[number] = lane.take(filled_in(step, done))
            steps.append(done[number])
            if done[number].error:
                break
        else:
            break
    answer = lane.record(lane.propose(task, steps, must_finish=True))
    if answer.tool != "finish":
        return Ending(None, "format_error", "It gave no answer after its plan had run.")
    return Ending(answer.argument)


def read_plan(
    text: str, tools: Mapping[str, Tool], read_step: Callable[[str, Mapping[str, Tool]], Parsed] = parse_step
) -> list[tuple[int, Step]]:
    """The numbered steps before `finish`. One that cannot be read is an error, as in the loop."""
    visible = split_channels(text).visible
    lines = _LINE.findall(visible) or list(enumerate(visible.strip().splitlines() or [""], 1))
    plan = []
    for number, line in lines:
        parsed = read_step(line, tools)
        if parsed.tool == "finish" or re.match(r"\W*finish\b", line, re.IGNORECASE):
            break
        step = Step(
            tool=parsed.tool, argument=parsed.argument, observation=parsed.problem, error=not parsed.tool
        )
        plan.append((int(number), step))
    return plan


def filled_in(step: Step, done: dict[int, Step]) -> Step:
    """Put step 1's result for #1. If a step has no short result, this one becomes an error."""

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


PARADIGM = Paradigm(
    "plan",
    "Plan-and-execute",
    "plans every step, then runs them",
    solve,
    uses_tools=True,
    thinks=False,
)
