"""A comparison in the terminal: one paradigm after another, while the rest stream at the foot."""

from collections.abc import Iterator

from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from agent.evidence.quotes import quoted
from agent.run import PASTED, PageCost, Run, Step, Trace
from ui.cli.terminal import describe_regions, plain
from ui.render.words import PHRASES, menu_note, reason, title_of

LABEL_WIDTH = 13
STYLES = {
    "Thought": "magenta",
    "Action": "cyan",
    "Observation": "green",
    "Answer": "bold",
    "Verdict": "bold",
    "Source": "blue",
    "Worked out": "blue",
    "Menu": "dim",
}
ENDINGS = {
    "step_limit": "reached the step limit",
    "repeated": "repeated itself",
    "format_error": "wrote no usable step",
    "cancelled": "stopped",
    "error": "failed",
}


class Transcript:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._foot = Live(console=console, transient=True, redirect_stdout=False, redirect_stderr=False)
        self._introduced = False
        self._written: dict[str, int] = {}  # steps so far, for each paradigm that has a heading
        self._closed: set[str] = set()

    def __enter__(self) -> None:
        if self._console.is_terminal:
            self._foot.start()

    def __exit__(self, *_: object) -> None:
        self._foot.stop()

    def show(self, run: Run) -> None:
        if not self._introduced:
            self._introduced = True
            for number, turn in enumerate(run.earlier, 1):
                self._console.print(plain(f"Question {number}: {' '.join(turn.question.split())}", "dim"))
            self._console.print(plain(run.question, "bold"))
            if run.more_pages:
                numbers = ", ".join(str(page.page_number) for page in run.pages)
                self._console.print(plain(f"Pages {numbers}", "dim"))
            model = f"{run.model} with adapter {run.adapter}" if run.adapter else run.model
            if model:
                self._console.print(plain(f"{model} · {run.backend} · {run.protocol} steps", "dim"))
        for name, trace in run.traces.items():
            if name not in self._closed:
                self._catch_up(name, trace)
            if trace.outcome is None:
                break
        running = [(name, trace) for name, trace in run.traces.items() if trace.outcome is None]
        self._foot.update(Group(*(self._latest(name, trace) for name, trace in running)))

    def summarise(self, run: Run) -> None:
        table = Table(box=None, padding=(0, 2), pad_edge=False, header_style="dim")
        table.add_column("Paradigm", style="bold", no_wrap=True)
        table.add_column("Answer", overflow="fold")
        table.add_column("Verdict", no_wrap=True)
        for heading in ("Calls", "Tokens", "Seconds"):
            table.add_column(heading, justify="right", no_wrap=True)
        for name, trace in run.traces.items():
            answer, cost = plain(trace.answer or "no answer"), trace.cost
            if trace.correct is not None:
                answer.append(*((" ✓ right", "green") if trace.correct else (" ✗ wrong", "red")))
            if trace.outcome in ENDINGS:
                answer.append(f" ({ENDINGS[trace.outcome]})", "yellow")
            if any(step.edited for step in trace.steps):
                answer.append(" (after a person's edit)", "yellow")
            tokens = f"{cost.prompt_tokens:,} + {cost.output_tokens:,}"
            verdict = plain(PHRASES["VERDICTS"][trace.verdict], "yellow" if trace.flags else "")
            table.add_row(
                title_of(name), answer, verdict, str(cost.model_calls), tokens, f"{cost.seconds:.1f}"
            )
        self._console.print()
        self._console.print(table, soft_wrap=False)
        reasons: dict[str, list[str]] = {}
        for name, trace in run.traces.items():
            reasons.setdefault(_verdict(trace), []).append(title_of(name))
        for said, titles in reasons.items():
            self._console.print(plain(f"{', '.join(titles)}: {' '.join(said.split())}"))
        if run.expected:
            self._console.print(plain(f"Right answer: {run.expected}"))
        if reading := ", and ".join(_reading(run.page_cost)):
            self._console.print(plain(f"Reading the page, apart from answering: {reading}.", "dim"))
        self._console.print(plain(f"{run.seconds:.1f} s in all. For teaching, not for patient care.", "dim"))

    def _catch_up(self, name: str, trace: Trace) -> None:
        if name not in self._written:
            self._console.print()
            self._console.print(plain(title_of(name), "bold underline"))
        for step in trace.steps[self._written.get(name, 0) :]:
            if step.heading:
                self._console.print(plain(f"  {step.heading}", "italic"))
            self._write(_step_rows(step))
        self._written[name] = len(trace.steps)
        if trace.outcome:
            self._write(_closing_rows(trace))
            if name == PASTED:  # it has no summary; the others' verdicts wait for one another
                self._write(iter([("Verdict", _verdict(trace))]))
            self._closed.add(name)

    def _write(self, rows: Iterator[tuple[str, str]]) -> None:
        """Every further line is indented, so that no text can pose as a row of its own."""
        width = max(self._console.width - LABEL_WIDTH - 2, 20) if self._console.is_terminal else 10_000
        for label, text in rows:
            for number, line in enumerate(plain(text).wrap(self._console, width)):
                start = f"  {'' if number else label:<{LABEL_WIDTH}}"
                self._console.print(Text.assemble((start, STYLES.get(label, "yellow")), line))

    def _latest(self, name: str, trace: Trace) -> Text:
        title = f"{title_of(name)}, step {len(trace.steps) + 1}: "
        draft = plain(" ".join(trace.draft.split())).plain or "…"
        room = max(self._console.width - len(title) - 2, 1)
        tail = draft if len(draft) <= room else "…" + draft[-room:]
        return Text.assemble((title, "dim"), tail, no_wrap=True)


def _step_rows(step: Step) -> Iterator[tuple[str, str]]:
    if step.note:
        yield "Note", step.note
    if step.thought:
        yield "Thought", step.thought
    if "thought" in step.edits:
        yield "Edited", PHRASES["EDITS"]["thought"]
    if step.tool == "finish":
        yield "Answer", step.argument
    elif step.tool:
        yield "Action", f"{step.tool}[{step.argument}]"
    elif step.argument:
        yield "Unreadable", step.argument
    if step.offered:
        yield "Menu", menu_note(step)
    if step.observation:
        yield "Refused" if step.error else "Observation", step.observation
    if "observation" in step.edits:
        yield "Edited", PHRASES["EDITS"]["observation"]
    if step.regions:
        yield "", describe_regions(step.regions, step.pages)


def _closing_rows(trace: Trace) -> Iterator[tuple[str, str]]:
    if trace.outcome in ENDINGS:
        yield "Ended", trace.detail or ENDINGS[trace.outcome]
    if trace.worked_out:
        yield "Worked out", trace.worked_out
    for evidence in trace.evidence:
        detail = f" ({evidence.detail})" if evidence.detail else ""
        pages = ", ".join(map(str, sorted(set(evidence.pages))))
        place = f", page {pages}" if pages else ""
        carried = f", carried from question {evidence.earlier_turn}" if evidence.earlier_turn else ""
        yield "Source", f"{evidence.text or evidence.value}: {evidence.source}{detail}{place}{carried}"
    for quote in trace.quotes:
        yield "Source", f"{quote.text}: search ({quoted(quote.article, quote.sentence)})"
    for flag in trace.flags if trace.answer else ():
        yield "Flag", flag.message if flag.step is None else f"Step {flag.step + 1}: {flag.message}"


def _reading(cost: PageCost) -> Iterator[str]:
    if cost.text_seconds:
        yield f"{cost.text_seconds:.1f} s to recognise its text for the tools"
    if cost.image_tokens:
        yield f"{cost.image_seconds:.1f} s to encode its image as {cost.image_tokens:,} tokens"


def _verdict(trace: Trace) -> str:
    return f"{PHRASES['VERDICTS'][trace.verdict]}. {reason(trace)}".strip()
