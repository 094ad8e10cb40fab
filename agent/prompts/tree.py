"""What Tree of Thoughts says to the model, beyond what chain of thought does."""

from collections.abc import Sequence

from agent.text.plain_text import neutralise

CHOICE_TOKENS = 24


def so_far(reasoning: str) -> str:
    return f"Your reasoning so far: {neutralise(reasoning)}\nGo on from there, without repeating it."


def which_is_best(question: str, reasoning: str, candidates: Sequence[str]) -> str:
    lines = [
        f"Question: {question}",
        *([f"Reasoning so far: {reasoning}"] if reasoning else []),
        "Possible next steps:",
        *(f"{number}. {text}" for number, text in enumerate(candidates, 1)),
        "Which step is likeliest to lead to the right answer? Reply with its number alone.",
    ]
    return neutralise("\n".join(lines))
