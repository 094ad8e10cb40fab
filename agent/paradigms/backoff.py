"""The ReAct paper's two hybrids: each of ReAct and voting steps in when the other fails."""

from dataclasses import replace

from agent.lane.lane import Lane
from agent.loop import run_loop
from agent.paradigm import Ending, Paradigm
from agent.paradigms import vote
from agent.paradigms.attempts import attempt
from agent.task import Task


def react_first(lane: Lane, question: str) -> Ending:
    acted = attempt(lane, "ReAct", run_loop, Task(question, thinks=True))
    if acted.outcome == "answered":
        return acted
    lane.open_section("ReAct did not finish, so a vote")
    voted = vote.solve(lane, question)
    return voted if voted.answer else acted


def vote_first(lane: Lane, question: str) -> Ending:
    voted = vote.solve(lane, question)
    if max(voted.tally.values(), default=0) > vote.SAMPLES / 2:
        return voted
    acted = attempt(lane, "No majority, so ReAct", run_loop, Task(question, thinks=True))
    return replace(acted, tally=voted.tally) if acted.answer else voted


PARADIGM = Paradigm("backoff", "ReAct, then voting", "uses tools, and votes if stuck", react_first, True)
VOTE_FIRST = Paradigm(
    "backoff_vote", "Voting, then ReAct", "votes, and uses tools if split", vote_first, True
)
