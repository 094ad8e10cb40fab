"""Code, not the model, says where each number in an answer came from."""

from agent.evidence.numbers import numbers_in
from agent.run import Evidence, Trace
from tools.page.content import Page


def label(trace: Trace, question: str, page: Page | None) -> None:
    """Fill `trace.evidence` and `trace.flags`."""
    trace.evidence, trace.flags = [], []
    cells = [(cell, "crop") for step in trace.steps for cell in step.cells]
    cells += [(cell, "page") for cell in (page.cells if page else [])]
    for number in numbers_in(trace.answer or ""):
        evidence = Evidence(value=number.value, text=number.text, span=number.span, source="unsupported")
        if any(number.equals(asked.value) for asked in numbers_in(question)):
            evidence.source = "question"
        for cell, source in reversed(cells):
            if any(number.rounds(printed.value) for printed in numbers_in(cell.text)):
                evidence = evidence.model_copy(
                    update={"source": source, "regions": [cell.box], "detail": cell.name}
                )
        trace.evidence.append(evidence)
