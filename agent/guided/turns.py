"""Prompts for small models: worked examples as a conversation, and a grammar for each reply."""

from dataclasses import replace

from agent.backends.protocol import Message, Request
from agent.free import written
from agent.guided.examples import Example, nearest
from agent.guided.grammar import either, literal, prose
from agent.guided.menu import finish, menu
from agent.guided.reads import reads_for
from agent.lane import Lane
from agent.plain_text import neutralise
from agent.run import Step
from agent.task import Task, Turn
from tools.page.content import Page
from tools.page.signs import signs_in

MAX_TOKENS = 200  # for each reply, whatever the paradigm
THOUGHT_WORDS = 16
AT_ONCE = "Give a very brief answer. If it is not in the image, say not recorded."
STEP_BY_STEP = "First note the values you need and reason step by step. Then give a very brief answer."


def only_step(lane: Lane, task: Task) -> Turn:
    text = f"{_question(lane, task)}\n{STEP_BY_STEP if task.thinks else AT_ONCE}"
    answer = r"[^\n]{1,120}"
    grammar = rf"Thought: [^\n]{{1,240}}\nAnswer: {answer}" if task.thinks else f"Answer: {answer}"
    return Turn(_request(task, [Message("user", text, lane.images)], grammar))


def next_step(lane: Lane, task: Task, steps: list[Step], must_finish: bool) -> Turn:
    page = lane.page() if lane.images else Page()
    examples = nearest(task.question, page, image=bool(lane.images), tools=set(lane.tools))
    if must_finish:
        options = [finish(task.question, steps)]
    else:
        reads = reads_for(task.question, page) if lane.images else None
        shown = {tool for example in examples for tool in example.tools}
        options = menu(task.question, reads, steps, set(lane.tools), shown)

    messages = [message for example in examples for message in _worked(example, task)]
    messages.append(Message("user", _question(lane, task)))
    for step in steps:
        messages += _exchange(step.thought, f"{step.tool}[{step.argument}]", step.observation)
    messages[0] = replace(messages[0], images=lane.images)

    grammar = "Action: " + either(option.pattern for option in options)
    if task.thinks:
        thought = prose([task.question, *(step.observation for step in steps)], THOUGHT_WORDS)
        grammar = rf"Thought: {literal(task.thought_opening)}{thought}\.\n{grammar}"
    return Turn(_request(task, messages, grammar), [option.shown for option in options])


def _request(task: Task, messages: list[Message], grammar: str) -> Request:
    # Some templates end on a colon, and their models open with a space.
    return Request(
        tuple(messages), MAX_TOKENS, grammar=f" ?{grammar}", temperature=task.temperature, seed=task.seed
    )


def _question(lane: Lane, task: Task) -> str:
    """A part with no subject of its own ("whether to act") leans on the answers before it."""
    earlier = [] if signs_in(task.question) else [f"{part} {answer}." for part, answer in lane.earlier]
    return _asked(neutralise(task.question), neutralise(" ".join(earlier)), neutralise(task.advice))


def _asked(question: str, known: str, advice: str = "") -> str:
    return "\n".join(filter(None, [advice, known and f"Known: {known}", f"Question: {question}"]))


def _worked(example: Example, task: Task) -> list[Message]:
    messages = [Message("user", _asked(example.question, example.known))]
    for thought, action, observation in example.steps:
        messages += _exchange(task.thought_opening + thought if task.thinks else "", action, observation)
    return messages


def _exchange(thought: str, action: str, observation: str) -> list[Message]:
    said = Message("assistant", written(neutralise(thought), action))
    return [said, Message("user", f"Observation: {neutralise(observation)}")] if observation else [said]
