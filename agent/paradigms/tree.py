"""Tree of Thoughts: a chain of thought grown a sentence at a time, the model choosing among its proposals."""

import re
from dataclasses import replace

from agent.backends.protocol import Message, Request
from agent.lane import Lane
from agent.loop import answer_once
from agent.paradigm import Ending, Paradigm
from agent.paradigms.attempts import open_section
from agent.paradigms.vote import TEMPERATURE
from agent.prompts import tree as prompts
from agent.protocols import protocol_of
from agent.run import Step
from agent.task import Task
from tools.wiki.reading import sentences_of

DEPTH = 3
PROPOSALS = 3  # at each level, of which one is kept


def solve(lane: Lane, question: str) -> Ending:
    path: list[str] = []
    for level in range(1, DEPTH + 1):
        task = replace(_going_on(question, path), temperature=TEMPERATURE)
        open_section(lane, f"Level {level}")
        seeds = range(level * PROPOSALS, (level + 1) * PROPOSALS)
        proposed = [_propose(lane, replace(task, seed=seed), path) for seed in seeds]
        candidates = list(dict.fromkeys(filter(None, proposed)))
        if not candidates:
            break
        path.append(_choose(lane, task, candidates))
    open_section(lane, "The kept path")
    return answer_once(lane, _going_on(question, path))


def _going_on(question: str, path: list[str]) -> Task:
    so_far = " ".join(path)
    return Task(question, thinks=True, advice=so_far and prompts.so_far(so_far), so_far=so_far)


def _propose(lane: Lane, task: Task, path: list[str]) -> str:
    """The first new sentence of a sampled chain. Empty if the chain goes straight to its answer."""
    step = lane.kept()
    if step is None:
        protocol = protocol_of(lane)
        reasoning, _ = protocol.read_answer(lane.ask(protocol.only_step(lane, task)))
        sentences = sentences_of(reasoning.removeprefix(task.so_far))
        new = next((sentence for sentence in sentences if sentence not in path), "")
        step = Step(thought=new, note="A proposal." if new else "It had no further step to propose.")
    return lane.record(step).thought


def _choose(lane: Lane, task: Task, candidates: list[str]) -> str:
    step = lane.kept()
    if step is None:
        step = Step(thought=candidates[0], note="Kept: no other step was proposed.")
        if len(candidates) > 1:
            numbers = f"[1-{len(candidates)}]"
            asking = Message(
                "user", prompts.which_is_best(task.question, task.so_far, candidates), lane.images
            )
            grammar = f" ?{numbers}" if lane.backend.info.takes_grammar else None
            reply = lane.ask(Request((asking,), prompts.CHOICE_TOKENS, grammar=grammar))
            if choice := re.search(rf"\b{numbers}\b", reply):
                step.thought, step.note = candidates[int(choice[0]) - 1], "Kept: the model chose it."
            else:
                step.note = "Kept: the model's choice could not be read, so the first proposal stands."
    return lane.record(step).thought


# A person's thought has no place to go in a tree, so it offers none to edit.
PARADIGM = Paradigm("tree", "Tree of Thoughts", "proposes steps, and keeps the best", solve, thinks=False)
