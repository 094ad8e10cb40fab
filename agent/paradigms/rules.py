"""Rules: the guided planner with no model, which takes the first entry of each menu."""

from dataclasses import replace

from agent.lane import Cancelled, Lane
from agent.paradigm import Ending, Paradigm
from agent.protocols.guided.menu import answers, menu
from agent.protocols.guided.turns import known, situation
from agent.run import Step
from agent.task import Task

STUCK = "Its menu held only open-ended entries, and it has no model to fill one in."


def solve(lane: Lane, question: str) -> Ending:
    lane.context = replace(lane.context, look=None)
    steps: list[Step] = []
    while step := lane.kept() or _first_entry(lane, question, steps):
        if lane.cancel.is_set():
            raise Cancelled
        if step.tool == "finish":
            return Ending(lane.record(step).argument)
        lane.use(step)
        steps.append(lane.record(step))
    return Ending(None, "step_limit", STUCK)


def _first_entry(lane: Lane, question: str, steps: list[Step]) -> Step | None:
    now = situation(lane, question, known(lane, Task(question, thinks=False)), steps)
    options = menu(now, set(lane.tools)) if len(steps) < lane.settings.max_steps else answers(now)
    actions = [option.plainly for option in options if option.plainly and option.plainly not in now.taken]
    if not actions:
        return None
    tool, _, argument = actions[0].removesuffix("]").partition("[")
    return Step(tool=tool, argument=argument, offered=[option.shown for option in options])


PARADIGM = Paradigm(
    "rules", "Rules", "follows the menus, with no model", solve, uses_tools=True, thinks=False, mode="guided"
)
