"""A question, and the way in which a paradigm wants the model to go about it."""

from dataclasses import dataclass, field

from agent.backends.protocol import Request


@dataclass(frozen=True)
class Task:
    question: str
    thinks: bool
    advice: str = ""  # extra text ahead of the question: a page's text, or a reflection
    states_progress: bool = False  # each Thought says where things stand against the goal
    temperature: float = 0.0
    seed: int = 0


@dataclass(frozen=True)
class Turn:
    """The request for one step."""

    request: Request
    offered: list[str] = field(default_factory=list)  # the choices, if they were narrowed
    note: str = ""  # any other way in which the reply was held
    word_limit: int | None = None  # the grammar ends a thought or an answer at this many words

    def marked(self, text: str) -> str:
        at_limit = self.word_limit is not None and len(text.split()) >= self.word_limit
        return f"{text} [cut off at the word limit]" if at_limit else text
