"""Prompts for small models: worked examples as a conversation, and a grammar for each reply."""

from dataclasses import replace

from agent.backends.protocol import Message, Request
from agent.lane import Lane
from agent.prompts.earlier import TAUGHT_TURNS
from agent.prompts.guided import AT_ONCE, IF_ABSENT, STEP_BY_STEP, asked, conversation, worked
from agent.protocols.grammar import any_answer, either, literal, prose
from agent.protocols.guided.examples import nearest
from agent.protocols.guided.menu import MOST_WORDS, Situation, answers, menu
from agent.protocols.guided.reads import reads_for
from agent.questions.follow_up import written_out
from agent.run import Step
from agent.task import Task, Turn
from agent.text.plain_text import neutralise
from tools.page.content import Page
from tools.page.text.signs import signs_in

MAX_TOKENS = 400  # for each reply, whatever the paradigm
SENTENCES = 4  # in a chain of thought: one for each step of the longest worked example


def only_step(lane: Lane, task: Task) -> Turn:
    """No worked examples here: with no tool to correct it, a small model answers with their numbers."""
    instruction = (STEP_BY_STEP if task.thinks else AT_ONCE) + (IF_ABSENT if lane.images else "")
    messages = [Message("user", f"{_question(lane, task)}\n{instruction}", lane.images)]
    grammar, note = f"Answer: {any_answer(MOST_WORDS)}", ""
    if task.thought:
        grammar = rf"Thought: {literal(neutralise(task.thought))}\n{grammar}"
    elif task.thinks:
        # Left alone, a small model's thought is a bare guess, or repeats until its tokens run out.
        sentence = r"[^ .\n]([^.\n]|\.[0-9]){0,110}\."
        grammar = rf"Thought: I need {sentence}( {sentence}){{0,{SENTENCES - 1}}}\n{grammar}"
        note = f"The thought was held to {SENTENCES} short sentences."
    return Turn(_request(task, messages, grammar), note=note, word_limit=MOST_WORDS)


def next_step(lane: Lane, task: Task, steps: list[Step], must_finish: bool) -> Turn:
    now = situation(lane, task.question, known(lane, task), steps)
    options = answers(now) if must_finish else menu(now, set(lane.tools))

    messages = [
        message
        for example in now.examples
        for message in worked(example.question, example.known, example.steps, task)
    ]
    so_far = [
        (s.thought, f"{s.tool}[{neutralise(s.argument)}]" if s.tool else "(unreadable)", s.observation)
        for s in steps
    ]
    messages += conversation(_question(lane, task), so_far)
    messages[0] = replace(messages[0], images=lane.images)

    number = len(steps) + 1
    grammar = f"Action {number}: {either(option.pattern for option in options)}"
    if task.thought:
        grammar = rf"Thought {number}: {literal(neutralise(task.thought))}\n{grammar}"
    elif task.thinks:
        thought = prose([task.question, *(step.observation for step in steps)], MOST_WORDS)
        # Left to open as it likes, a first thought can be an invented observation.
        opening = "I have " if task.states_progress else "" if steps else "I "
        grammar = rf"Thought {number}: {opening}{thought}\.\n{grammar}"
    return Turn(
        _request(task, messages, grammar), [option.shown for option in options], word_limit=MOST_WORDS
    )


def situation(lane: Lane, question: str, known: str, steps: list[Step]) -> Situation:
    page = lane.page() if lane.images else Page()
    question = written_out(question, [turn.question for turn in lane.turns], page)
    examples = nearest(question, page, image=bool(lane.images), tools=set(lane.tools))
    return Situation(question, known, reads_for(question, page) if lane.images else None, examples, steps)


def _request(task: Task, messages: list[Message], grammar: str) -> Request:
    # Some templates end on a colon, and their models open with a space.
    request = Request(tuple(messages), MAX_TOKENS, temperature=task.temperature, seed=task.seed)
    return task.held(request, f" ?{grammar}")


def _question(lane: Lane, task: Task) -> str:
    before = known(lane, task) or _answered(_turns(lane))
    return asked(neutralise(task.question), neutralise(before), neutralise(task.advice))


def known(lane: Lane, task: Task) -> str:
    """A part with no subject of its own ("whether to act") leans on the answers before it."""
    return "" if signs_in(task.question) else _answered([*_turns(lane), *lane.earlier])


def _turns(lane: Lane) -> list[tuple[str, str]]:
    return [(turn.question, turn.answer) for turn in lane.turns[-TAUGHT_TURNS:]]


def _answered(questions: list[tuple[str, str]]) -> str:
    return " ".join(f"{question.rstrip('?.')}? {answer.rstrip('.')}." for question, answer in questions)
