"""Plan-and-execute: every step is written first, then run without the model. One failure earns a new plan."""

from agent.lane import Lane
from agent.loop import best_answer, propose, remark
from agent.paradigm import Ending, Paradigm
from agent.paradigms.attempts import open_section
from agent.plans import filled_in, read_plan
from agent.protocols import protocol_of
from agent.run import Step
from agent.task import Task


def solve(lane: Lane, question: str) -> Ending:
    task, steps = Task(question, thinks=False), list[Step]()
    for title in ("Plan", "New plan"):
        open_section(lane, title)
        plan = remark(lane, protocol_of(lane).plan(lane, question, steps))
        done: dict[int, Step] = {}
        for number, step in read_plan(plan, lane.tools, protocol_of(lane).read_step):
            if len(steps) == lane.settings.max_steps:
                return best_answer(lane, task, steps, "step_limit")
            if filled_in(step, done).tool and not step.error:
                lane.use(step)
            done[number] = lane.record(step)
            steps.append(step)
            if step.error:
                break
        else:
            break
    answer = lane.record(propose(lane, task, steps, must_finish=True))
    if answer.tool != "finish":
        return Ending(None, "format_error", "It gave no answer after its plan had run.")
    return Ending(answer.argument)


PARADIGM = Paradigm(
    "plan",
    "Plan-and-execute",
    "plans every step, then runs them",
    solve,
    uses_tools=True,
    thinks=False,
)
