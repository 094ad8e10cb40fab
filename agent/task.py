"""A question, and the way in which a paradigm wants the model to go about it."""

from dataclasses import dataclass, replace

from agent.backends.protocol import Message, Request
from agent.prompts import GO_ON
from agent.text.plain_text import neutralise


@dataclass(frozen=True)
class Task:
    question: str
    thinks: bool
    advice: str = ""  # extra text ahead of the question: a page's text, or a reflection
    states_progress: bool = False  # each Thought says where things stand against the goal
    temperature: float = 0.0
    seed: int = 0
    thought: str = ""  # a person's thought for this step, which the model goes on from
    so_far: str = ""  # the reasoning that `advice` quotes, for a protocol that can open the reply with it

    def held(self, request: Request, grammar: str | None) -> Request:
        """`grammar` opens with the person's thought, if any. Without one, the thought is a turn by itself."""
        if self.thought and grammar is None:
            turns = Message("assistant", f"Thought: {neutralise(self.thought)}"), Message("user", GO_ON)
            return replace(request, messages=(*request.messages, *turns))
        # The person's words must not use up the model's tokens.
        return replace(request, grammar=grammar, max_tokens=request.max_tokens + len(self.thought.encode()))
