"""Self-consistency: several seeded samples, and the answer that most of them give."""

from dataclasses import replace

from agent.lane.lane import Lane
from agent.loop import run_loop
from agent.one_reply import answer_once
from agent.paradigm import Ending, Paradigm
from agent.paradigms.attempts import Method, attempt
from agent.run import Step
from agent.task import Task
from agent.text.answers import normalise

SAMPLES = 5
TEMPERATURE = 0.7
LONGEST_CLAIM = 80  # characters that are compared, and shown in the tally


def solve(lane: Lane, question: str, method: Method = answer_once) -> Ending:
    ballots: dict[str, list[Ending]] = {}
    for seed in range(1, SAMPLES + 1):
        task = Task(question, thinks=True, temperature=TEMPERATURE, seed=seed)
        ending = attempt(lane, f"Sample {seed} of {SAMPLES}", method, task)
        if ending.answer:
            ballots.setdefault(normalise(ending.answer, question)[:LONGEST_CLAIM], []).append(ending)
    if not ballots:
        return replace(ending, detail=f"None of the {SAMPLES} samples gave an answer.")

    ranked = sorted(ballots, key=lambda claim: -len(ballots[claim]))  # a tie goes to the earliest
    tally = {claim: len(ballots[claim]) for claim in ranked}
    counts = ", ".join(f"{votes} for “{claim}”" for claim, votes in tally.items())
    lane.record(Step(heading="Vote", note=f"Of {SAMPLES} samples: {counts}."))
    winner = min(ballots[ranked[0]], key=lambda ending: ending.outcome != "answered")
    return replace(winner, tally=tally)


def solve_with_react(lane: Lane, question: str) -> Ending:
    return solve(lane, question, run_loop)


PARADIGM = Paradigm("vote", "Voting", "thinks five times, then votes", solve)
WITH_REACT = Paradigm(
    "vote_react", "Voting ReAct", "runs ReAct five times, then votes", solve_with_react, True
)
