"""Writes a worked question down as one paradigm's conversation."""

from collections.abc import Sequence

from PIL.Image import Image

from agent.prompts.taught import Form, account, conversation, hint, said
from agent.run import Step, Trace
from agent.thread import Earlier
from teach.drills import Conversation
from teach.work import Work
from tools.page.content import Page

_WITHOUT_THE_ANSWER = 0.55  # of plain questions: copying the last result is soon learnt


def written(work: Work, paradigm: str, page: Page | None, images: Sequence[Image]) -> Conversation:
    acts, thinks = paradigm not in ("direct", "cot"), paradigm not in ("direct", "act", "plan")
    earlier = [
        Earlier(
            one.question,
            Trace(answer=one.steps[-1].argument, steps=one.steps) if acts else Trace(answer=one.unaided),
        )
        for one in work.before
    ]

    def turns(steps: Sequence[Step] = (), advice: str = "", form: Form | None = None) -> list[str]:
        messages = conversation(
            work.question,
            page,
            images,
            thinks=thinks,
            acts=acts,
            steps=steps,
            advice=advice,
            turns=earlier,
            form=form,
        )
        return [message.text for message in messages]

    def only(reply: str, advice: str = "", form: Form | None = None) -> Conversation:
        return Conversation(
            paradigm=paradigm, kind=work.kind, turns=[*turns((), advice, form), reply], learnt=[reply]
        )

    right = [step for at, step in enumerate(work.steps[:-1]) if at not in work.astray]
    if not acts:
        return only(f"Thought: {' '.join(work.reasoning)}\n" * thinks + f"Answer: {work.unaided}")
    if paradigm == "plan":
        return only(
            "\n".join(f"{n}. {step.tool}[{step.argument}]" for n, step in enumerate(right, 1)), form="Plan"
        )
    critique = f"The question asks for {work.goal}, and I did not get that."
    if paradigm == "retry" and (work.astray or len(right) > 1):
        failed = work.steps[: work.astray[0] + 1] if work.astray else right[:1]
        return only(
            f"Thought: {critique}", account(failed, failed[-1].observation.rpartition("= ")[2]), "Critique"
        )

    steps = [step.model_copy(update={"thought": step.thought * thinks}) for step in work.steps]
    for step in steps[1:] if paradigm == "reflect" else ():
        step.thought = f"The goal is {work.goal}. {step.thought}"
    learnt = [said(step) for step in steps]
    for at in work.astray:  # even a wrong thought is followed by its own action: that makes a thought count
        learnt[at] = learnt[at].rpartition("\n")[2] * (thinks and at == 0)
    is_plain = steps[-1].argument in steps[-2].observation and not steps[-2].error
    if is_plain and work.rng.random() < _WITHOUT_THE_ANSWER:
        steps, learnt = steps[:-1], learnt[:-1]
    texts = turns(steps, hint(critique) * (paradigm == "retry"), "Reflect" if paradigm == "reflect" else None)
    return Conversation(paradigm=paradigm, kind=work.kind, turns=texts[:-1], learnt=learnt)
