"""Writes a thread of two to four turns. Its last turn is the lesson, and the others stand in its prompt."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from evals.sheets.questions import Unsuitable
from evals.teaching.kinds import follow_ups
from evals.teaching.kinds.follow_ups import MOVES, Move, Said
from evals.teaching.kinds.queries import opening, solve
from evals.teaching.lessons import Author, Lesson, written
from evals.teaching.pages.document import Document
from evals.teaching.work import Missing

_TRIES = 40  # of one last move, so that one which needs a certain opening keeps its share
_MOST_CHOICES = 12
_ON_THE_WAY = {follow_ups.other_time: 5, follow_ups.other_row: 2, follow_ups.other_summary: 1.5}
_ON_THE_WAY |= {follow_ups.of_both: 2.5, follow_ups.of_that: 0.5}


def follow_up(author: Author, document: Document, rng: Random) -> Lesson | None:
    """None if the page allows no thread."""
    for _ in range(_MOST_CHOICES):
        [last] = rng.choices(list(MOVES), list(MOVES.values()))
        for _ in range(_TRIES):
            between = rng.choice((1, 1, 1, 2) if last is follow_ups.of_both else (0, 0, 0, 0, 1, 2))
            moves = [*rng.choices(list(_ON_THE_WAY), list(_ON_THE_WAY.values()), k=between), last]
            with suppress(Unsuitable, Missing):
                return _thread(author, document, rng, moves)
    return None


def _thread(author: Author, document: Document, rng: Random, moves: list[Move]) -> Lesson:
    work = author.work(document, rng)
    query = opening(work)
    lesson = written("opening", [solve(work, query)], work)
    said = [Said(query, lesson.unaided)]
    for move in moves:
        work = author.work(document, rng)
        asked, turn = move(work, said)
        lesson = replace(written(move.__name__, [asked], work), before=[*lesson.before, lesson])
        said.append(turn)
    return lesson
