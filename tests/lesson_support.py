"""Made-up runs for the lessons' tests."""

from PIL import Image

from agent.run import Cost, Run, Step, Trace
from agent.thread import turns_before_next, with_branch
from evals.scoring.typed import mark_typed
from tools.page.box import Box
from tools.page.pixels import data_url
from ui.classroom.lesson import Entry, Lesson

HOSTILE = '</script></textarea><img src=x onerror="throw 1"> {{ 7 * 7 }} ${7 * 7}'


def trace_of(answer, *steps):
    steps = [*steps, Step(tool="finish", argument=answer)]
    return Trace(answer=answer, outcome="answered", steps=steps, cost=Cost(prompt_tokens=10 * len(steps)))


def run_of(question, right, direct, cot, act, react, colour="white"):
    crop = Step(tool="crop", argument="HR", observation="HR = 81", regions=[Box(0.1, 0.1, 0.3, 0.2)])
    traces = {"direct": trace_of(direct), "cot": trace_of(cot)}
    traces |= {"act": trace_of(act, crop), "react": trace_of(react, crop.model_copy())}
    image = data_url(Image.new("RGB", (60, 40), colour))
    run = Run(question=question, model="m", image=image, image_size=(60, 40), traces=traces)
    mark_typed(run, right)
    return run


def branched(run, *names):
    planted = Step(tool="crop", argument="HR", observation="HR = 18", edited="observation")
    for name in names:
        edited = run.model_copy(update={"traces": {name: trace_of("18 bpm", planted)}})
        run = with_branch(run, edited)
    return run


def thread():
    """Two turns, the first with a pair of branches."""
    first = branched(run_of("What was the pulse at 06:00?", "81", "70", "81", "81", "81"), "act", "react")
    second = run_of("And at 18:00?", "109", "111", "112", "109", "113")
    return second.model_copy(update={"earlier": turns_before_next(first)})


def lesson():
    easy = run_of("What is the weight?", "61 kg", "61", "61", "62", "61 kg", colour="grey")
    return Lesson(
        "A round", "Two runs.", (Entry(title="Pulse", notes="It rose.", run=thread()), Entry(run=easy))
    )
