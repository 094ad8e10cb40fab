"""The one check that needs every column: two answers that pass all the others cannot both be right."""

from agent.run import Flag, Run
from agent.text.answers import agree


def weigh(run: Run) -> None:
    for trace in run.traces.values():
        trace.flags = [flag for flag in trace.flags if flag.kind != "disputed"]
    passed = [trace for trace in run.traces.values() if trace.verdict == "checked"]
    for trace in passed:
        rivals = (one for one in passed if not agree(trace.answer or "", one.answer or "", run.question))
        if rival := next(rivals, None):
            message = f"Another answer passed the same checks, and differs: {(rival.answer or '')[:60]}"
            trace.flags = [Flag(kind="disputed", message=message)]
