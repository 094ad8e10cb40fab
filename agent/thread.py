"""A thread of questions. Its run holds the pictures once: these take it apart, and put it together again."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.run import Run, RunPage, Step, Trace
from tools.errors import InputError
from tools.page.lookup.mentions import HiddenWords

MAX_QUESTION = 4000  # characters
MOST_TURNS = 50
MOST_BRANCHES = 20  # of one turn
NO_ANSWER = "no answer"
_NO_PICTURE = {"image": None, "page": None, "corrected_since": None}


@dataclass(frozen=True)
class Earlier:
    """One of a paradigm's own earlier turns. It never sees another paradigm's."""

    question: str
    trace: Trace
    number: int = 1  # of the turn in its thread

    @property
    def answer(self) -> str:
        return self.trace.answer or NO_ANSWER

    @property
    def actions(self) -> list[Step]:
        return [step for step in self.trace.steps if step.calls_a_tool]


def own_turns(turns: Sequence[Run], paradigm: str) -> list[Earlier]:
    return [
        Earlier(turn.question, turn.traces[paradigm], number)
        for number, turn in enumerate(turns, 1)
        if paradigm in turn.traces
    ]


def turns_of(run: Run) -> list[Run]:
    """Each turn, oldest first, as a whole run: with its pages, its branches and the turns before it."""
    earlier = [_whole(turn, run, run.earlier[:at]) for at, turn in enumerate(run.earlier)]
    return [*earlier, run]


def branches_of(turn: Run) -> list[Run]:
    """Each branch of a whole run's latest turn, as a whole run."""
    return [_whole(branch, turn, turn.earlier) for branch in turn.branches]


def with_branch(run: Run, branch: Run) -> Run:
    """The case, with the branch kept beside the turn that it was made from."""
    at = len(branch.earlier)
    turn = [*run.earlier, run][at]
    check_room_for_branch(turn)
    return _with_branches(run, at, [*turn.branches, _bare(branch).model_copy(update={"branches": []})])


def without_branch(run: Run, turn: int, index: int) -> Run:
    """Both count from 0."""
    branches = [*run.earlier, run][turn].branches
    return _with_branches(run, turn, [branch for at, branch in enumerate(branches) if at != index])


def _with_branches(run: Run, at: int, branches: list[Run]) -> Run:
    turns = [*run.earlier, run]
    turns[at] = turns[at].model_copy(update={"branches": branches})
    return turns[-1].model_copy(update={"earlier": turns[:-1]})


def with_origin(run: Run, origin: str) -> Run:
    """Every turn and branch says where it came from. Those that are added later do not."""
    parts = {
        name: [with_origin(one, origin) for one in getattr(run, name)] for name in ("earlier", "branches")
    }
    return run.model_copy(update={**parts, "origin": origin})


def check_room_for_branch(turn: Run) -> None:
    if len(turn.branches) >= MOST_BRANCHES:
        raise InputError(f"A question can have {MOST_BRANCHES} branches at most.")


def turns_before_next(run: Run) -> list[Run]:
    """The `earlier` of a run that follows this one."""
    if len(run.earlier) + 1 >= MOST_TURNS:
        raise InputError(f"A case holds {MOST_TURNS} questions at most. Start a new case.")
    return [*run.earlier, _bare(run)]


def _bare(run: Run) -> Run:
    more = [page.model_copy(update=_NO_PICTURE) for page in run.more_pages]
    lent: dict[str, object] = {**_NO_PICTURE, "hidden": HiddenWords(), "added_since": [], "earlier": []}
    return run.model_copy(update={**lent, "more_pages": more})


def _whole(bare: Run, holder: Run, earlier: list[Run]) -> Run:
    held = {page.page_number: page for page in holder.pages}

    def picture(page: RunPage) -> dict[str, object]:
        """The reading has the corrections that stood at that turn, and knows of those since."""
        own = held.get(page.page_number, RunPage())
        return {
            "image": own.image,
            "page": own.page and own.page.as_read().corrected(page.corrections),
            "corrected_since": None if own.corrections_now == page.corrections else own.corrections_now,
        }

    more = [page.model_copy(update=picture(page)) for page in bare.more_pages]
    lent = {**(picture(bare) if bare.pages else {}), "hidden": holder.hidden, "earlier": earlier}
    return bare.model_copy(update={**lent, "more_pages": more})
