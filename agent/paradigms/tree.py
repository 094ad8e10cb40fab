"""Tree of Thoughts: a chain of thought grown a sentence at a time, the model choosing among its proposals."""

import re
from dataclasses import replace

from agent.backends.protocol import Message, Request
from agent.lane import Lane
from agent.paradigm import Ending, Paradigm, answer_once
from agent.paradigms.vote import TEMPERATURE
from agent.parser.channels import split_channels
from agent.prompts import tree as prompts
from agent.run import Step
from agent.task import Task
from tools.wiki.reading import sentences_of

DEPTH = 3
PROPOSALS = 3  # at each level, of which one is kept


def solve(lane: Lane, question: str) -> Ending:
    path: list[str] = []
    for level in range(1, DEPTH + 1):
        task = replace(_going_on(question, path), temperature=TEMPERATURE)
        lane.open_section(f"Level {level}")
        seeds = range(level * PROPOSALS, (level + 1) * PROPOSALS)
        proposed = [_propose(lane, replace(task, seed=seed), path) for seed in seeds]
        candidates = list(dict.fromkeys(filter(None, proposed)))
        if not candidates:
            break
        path.append(_choose(lane, task, candidates))
    lane.open_section("The kept path")
    return answer_once(lane, _going_on(question, path))


def _going_on(question: str, path: list[str]) -> Task:
    so_far = " ".join(path)
    return Task(question, thinks=True, advice=so_far and prompts.so_far(so_far), so_far=so_far)


def _propose(lane: Lane, task: Task, path: list[str]) -> str:
    """The first new sentence of a sampled chain. Empty if the chain goes straight to its answer."""
    reasoning, _ = lane.protocol.read_answer(lane.ask(lane.protocol.only_step(lane.given, task)))
    sentences = sentences_of(reasoning.removeprefix(task.so_far))
    new = next((sentence for sentence in sentences if sentence not in path), "")
    note = "A proposal." if new else "It had no further step to propose."
    return lane.record(Step(thought=new, note=note)).thought


def _choose(lane: Lane, task: Task, candidates: list[str]) -> str:
    step = Step(thought=candidates[0], note="Kept: no other step was proposed.")
    if len(candidates) > 1:
        numbers = f"[1-{len(candidates)}]"
        text = prompts.which_is_best(task.question, task.so_far, candidates)
        grammar = f" ?{numbers}" if lane.given.model.takes_grammar else None
        request = Request((Message("user", text, lane.given.images),), prompts.CHOICE_TOKENS, grammar=grammar)
        if choice := re.search(rf"\b{numbers}\b", split_channels(lane.ask(request)).visible):
            step.thought, step.note = candidates[int(choice[0]) - 1], "Kept: the model chose it."
        else:
            step.note = "Kept: the model's choice could not be read, so the first proposal stands."
    return lane.record(step).thought


# A person's thought has no place to go in a tree, so it offers none to edit.
PARADIGM = Paradigm("tree", "Tree of Thoughts", "proposes steps, and keeps the best", solve, thinks=False)
