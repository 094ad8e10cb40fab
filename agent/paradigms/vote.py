"""Self-consistency: several seeded samples, and the answer that most of them give.

The ReAct paper's two hybrids are here too: each of ReAct and voting steps in when the other fails.
"""

from dataclasses import replace

from agent.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Method, Paradigm, answer_once, attempt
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


def react_first(lane: Lane, question: str) -> Ending:
    acted = attempt(lane, "ReAct", run_loop, Task(question, thinks=True))
    if acted.outcome == "answered":
        return acted
    lane.open_section("ReAct did not finish, so a vote")
    voted = solve(lane, question)
    return voted if voted.answer else acted


def vote_first(lane: Lane, question: str) -> Ending:
    voted = solve(lane, question)
    if max(voted.tally.values(), default=0) > SAMPLES / 2:
        return voted
    acted = attempt(lane, "No majority, so ReAct", run_loop, Task(question, thinks=True))
    return replace(acted, tally=voted.tally) if acted.answer else voted


VOTE = Paradigm("vote", "Voting", "thinks five times, then votes", solve)
OF_REACT = Paradigm("vote_react", "Voting ReAct", "runs ReAct five times, then votes", solve_with_react, True)
REACT_FIRST = Paradigm("backoff", "ReAct, then voting", "uses tools, and votes if stuck", react_first, True)
VOTE_FIRST = Paradigm(
    "backoff_vote", "Voting, then ReAct", "votes, and uses tools if split", vote_first, True
)
