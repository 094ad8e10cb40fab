"""A saved case holds its pictures once. These take it apart into plain runs, and put it together again."""

from agent.run import Run, RunPage
from tools.errors import InputError
from tools.page.hidden import HiddenWords

MAX_QUESTION = 4000  # characters
MOST_TURNS = 50
MOST_BRANCHES = 20  # of one turn
_NO_PICTURE = {"image": None, "page": None, "corrected_since": None}


def turns_of(run: Run) -> list[Run]:
    """Each turn, oldest first, as a whole run: with its pages, its branches and the turns before it."""
    earlier = [_whole(turn, run, run.earlier[:at]) for at, turn in enumerate(run.earlier)]
    return [*earlier, run]


def branches_of(turn: Run) -> list[Run]:
    """Each branch of a whole run's latest turn, as a whole run."""
    return [_whole(branch, turn, turn.earlier) for branch in turn.branches]


def with_branch(run: Run, branch: Run) -> Run:
    """The case, with the branch kept beside the turn that it was made from."""
    turns = [*run.earlier, run]
    at = len(branch.earlier)
    check_room_for_branch(turns[at])
    kept = [*turns[at].branches, _bare(branch).model_copy(update={"branches": []})]
    turns[at] = turns[at].model_copy(update={"branches": kept})
    return turns[-1].model_copy(update={"earlier": turns[:-1]})


def without_branch(run: Run, turn: int, index: int) -> Run:
    """Both count from 0."""
    turns = [*run.earlier, run]
    kept = [branch for at, branch in enumerate(turns[turn].branches) if at != index]
    turns[turn] = turns[turn].model_copy(update={"branches": kept})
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
        now = own.corrections if own.corrected_since is None else own.corrected_since
        return {
            "image": own.image,
            "page": own.page and own.page.as_read().corrected(page.corrections),
            "corrected_since": None if now == page.corrections else now,
        }

    more = [page.model_copy(update=picture(page)) for page in bare.more_pages]
    lent = {**(picture(bare) if bare.pages else {}), "hidden": holder.hidden, "earlier": earlier}
    return bare.model_copy(update={**lent, "more_pages": more})
