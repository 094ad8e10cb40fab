"""Retrieve, then generate: the page's recognised text in the prompt, one answer, no loop."""

from agent.lane import Lane
from agent.paradigm import Ending, Paradigm, answer_once
from agent.prompts import PAGE_TEXT
from agent.task import Task
from tools.page.content import Cell, Line, Page, Word
from tools.page.lookup.telling import reading

MOST_CHARACTERS = 6000


def solve(lane: Lane, question: str) -> Ending:
    text = text_of(lane.page()) if lane.given.images else ""
    return answer_once(lane, Task(question, thinks=False, advice=text and PAGE_TEXT.format(text)))


def text_of(page: Page) -> str:
    """All that the tools could read, with each value beside its label and time, as `crop` would give it."""
    rows = [f"{label}: {'; '.join(map(_reading, page.row(label)))}" for label in page.labels]
    headings = {*page.labels, *(cell.column for cell in page.cells)}
    loose = [_outside_cells(line, page.cells) for line in page.lines]
    text = "\n".join([line for line in loose if line and line.rstrip(" :") not in headings] + rows)
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]} [the rest is cut off]"


def _outside_cells(line: Line, cells: list[Cell]) -> str:
    words = line.words or [Word(text=line.text, box=line.box)]
    return " ".join(word.text for word in words if not any(cell.box.holds(word.box) for cell in cells))


def _reading(cell: Cell) -> str:
    return f"at {cell.column} = {reading(cell)}" if cell.column else reading(cell)


PARADIGM = Paradigm("page_text", "Page text", "is handed the recognised text", solve, thinks=False)
