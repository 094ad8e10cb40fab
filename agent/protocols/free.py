"""Free text: the prompt explains the tools, and the parser reads whatever form comes back."""

from agent import free
from agent.backends.protocol import Message, Request
from agent.lane import Lane
from agent.prompts import plans
from agent.protocols.protocol import Protocol
from agent.run import Step
from agent.task import Turn


def plan(lane: Lane, question: str, steps: list[Step]) -> Turn:
    opening, example = free.worked_example(lane)
    tools, shown = "\n".join(free.tool_lines(lane)), f"{opening}\n{plans.as_plan(example)}"
    asking = plans.asking(question, steps, lane.tools)
    text = "\n\n".join([free.CARE, plans.RULES, f"You may use:\n{tools}", shown, asking])
    return Turn(Request((Message("user", text, lane.images),), free.MAX_TOKENS))


def reflection(lane: Lane, account: str) -> Turn:
    return Turn(
        Request((Message("user", f"{account}\n{plans.REFLECT}", lane.images),), plans.REFLECTION_TOKENS)
    )


PROTOCOL = Protocol("free", free.only_step, free.next_step, plan, reflection)
