"""Runs a case file, and can be stopped and run again without losing or repeating work."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

from agent.backends.protocol import TEXT_ONLY, Backend, BackendError
from agent.case import Case, check_page_count
from agent.comparison import check_request, compare
from agent.events import collect
from agent.evidence.across import label_again
from agent.paradigms import FOUR
from agent.run import Run
from agent.settings import Settings
from agent.store import write_atomically
from evals.cases import CaseFile, EvalCase, read_cases
from evals.folder import Folder, OtherCase
from evals.reports.report import report_html
from evals.reports.summary import CaseResult, Summary, case_result, figures_by_paradigm, page_seconds
from evals.scoring.rules import UNJUDGED, mark
from tools.errors import InputError
from tools.page.upload import chosen_from, count_pages


def evaluate(
    cases_path: Path | str,
    out: Path | str,
    *,
    get_backend: Callable[[], Backend],
    settings: Settings,
    paradigms: Sequence[str] = FOUR,
    concurrency: int = 1,
    blank_crops: bool = False,
    limit: int | None = None,
    rescore: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
    export: Callable[[Run], str] | None = None,
) -> Summary:
    """Write runs/, summary.json and report.html under `out`.

    `get_backend` is called at most once, and only if something is left to run; the caller closes the backend.
    The summary covers every paradigm in the saved runs, also those of an earlier call.
    """
    if concurrency < 1 or (limit is not None and limit < 1):
        raise InputError("The concurrency and the limit must be at least 1.")
    file, folder = read_cases(cases_path), Folder(Path(out))
    cases = file.cases[:limit]
    folder.check_cases(file.cases)
    if not rescore:
        check_request(cases[0].id, paradigms)
        folder.check_writable()
        folder.check_settings(settings, blank_crops)
    job = _Evaluation(file, folder, settings, () if rescore else paradigms, blank_crops, export)
    progress = on_progress or (lambda done, total: None)

    waiting = [case for case in cases if job.attempt(job.review, case, rescore)]
    if job.changed:
        names = ", ".join(f"runs/{id}.json" for id in job.changed[:5]) + ", …" * (len(job.changed) > 5)
        remedy = f"Use another folder, or delete {names} to ask them afresh"
        raise InputError(f"{out} holds runs of another question or picture under these ids. {remedy}.")
    if rescore and not job.results and not job.problems:
        raise InputError(f"{out} holds no saved run of these cases, so there is nothing to rescore.")
    done = len(cases) - len(waiting)
    progress(done, len(cases))
    if waiting:
        backend = get_backend()
        folder.claim(backend.info)
        pool = ThreadPoolExecutor(concurrency, thread_name_prefix="evaluation")
        try:
            for future in as_completed(
                [pool.submit(job.attempt, job.run, case, backend) for case in waiting]
            ):
                future.result()
                done += 1
                progress(done, len(cases))
        except BaseException:  # such as Ctrl-C: keep the traces that had ended
            job.cancel.set()
            pool.shutdown(cancel_futures=True)
            job.write_summary(cases)
            raise
        pool.shutdown()
    return job.write_summary(cases)


@dataclass
class _Evaluation:
    file: CaseFile
    folder: Folder
    settings: Settings
    paradigms: Sequence[str]
    blank_crops: bool
    export: Callable[[Run], str] | None
    cancel: threading.Event = field(default_factory=threading.Event)
    results: dict[str, CaseResult] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)
    failed: int = 0
    threads: dict[tuple[object, ...], Run] = field(default_factory=dict)  # the latest, by its questions
    text_only: bool = False
    latest: Run = field(default_factory=lambda: Run(question="", model=""))

    def attempt(self, work: Callable[..., bool | None], case: EvalCase, *arguments: object) -> bool | None:
        """One bad case does not end the evaluation."""
        try:
            return work(case, *arguments)
        except OtherCase:
            self.changed.append(case.id)
        except InputError as error:
            self.problems[case.id] = str(error)
        except BackendError as fault:
            self.failed += 1
            self.problems[case.id] = f"{fault} Put that right and run the same command again."
        except Exception as fault:
            self.failed += 1
            self.problems[case.id] = f"Fourlens failed here ({type(fault).__name__}: {fault})."
        return None

    def review(self, case: EvalCase, relabel: bool) -> bool:
        """Score what is saved of a case, and say whether anything is left to run."""
        images = self.file.images_of(case)
        run = self.folder.load(case, images)
        if run is not None:
            if relabel:
                label_again(run)
            self._keep(run, case)
        elif self.paradigms:
            for question in (*case.before, case.question):
                check_request(question)
            for name, image in zip((case.image, *case.more_images), images, strict=False):
                if not image.is_file():
                    raise InputError(f"There is no picture {name}.")
            if case.page > 1 and case.page > (pages := max(map(count_pages, images))):
                raise InputError(f"{case.image} has no page {case.page}: its last is page {pages}.")
            if case.pages or case.more_images:
                check_page_count(len(chosen_from(images, case.pages or str(case.page))))
        return bool(self._missing(run))

    def run(self, case: EvalCase, backend: Backend) -> None:
        saved = self.folder.load(case, self.file.images_of(case))
        run = self._thread(case, self._missing(saved), backend)
        if saved is not None:
            for old, new in zip((*saved.earlier, saved), (*run.earlier, run), strict=True):
                new.traces, new.page = old.traces | new.traces, new.page or old.page
                new.seconds += old.seconds
                new.page_cost = old.page_cost if old.page_cost.image_seconds else new.page_cost
        self._keep(run, case)

    def _thread(self, case: EvalCase, paradigms: list[str], backend: Backend) -> Run:
        """Put each question in turn. If the case just before ended on the earlier ones, go on from that."""
        images, choice = self.file.images_of(case), case.pages or str(case.page)
        pages, alike = Case().opening(images, choice), (*images, choice, *paradigms)
        run = self.threads.pop((alike, *case.before), None)
        for question in [case.question] if run else (*case.before, case.question):
            if run and (broken := {name: one for name, one in run.traces.items() if one.outcome in UNJUDGED}):
                raise BackendError(f"An earlier question broke off. {next(iter(broken.values())).detail}")
            events = compare(
                question,
                pages,
                backend=backend,
                settings=self.settings,
                paradigms=paradigms,
                cancel=self.cancel,
                blank_crops=self.blank_crops,
                after=run,
            )
            run = collect(events)
        assert run is not None
        if case.before:
            self.threads = {(alike, *case.before, case.question): run.model_copy(deep=True)}
        return run

    def write_summary(self, cases: list[EvalCase]) -> Summary:
        scored = [self.results[case.id] for case in cases if case.id in self.results]
        skipped = [f"{case.id}: {self.problems[case.id]}" for case in cases if case.id in self.problems]
        summary = Summary(
            model=self.latest.model,
            backend=self.latest.backend,
            protocol=self.latest.protocol,
            adapter=self.latest.adapter,
            text_only=self.text_only,
            blank_crops=bool(self.folder.setup.settings.get("blank_crops")),
            created=self.latest.created,
            questions=len(scored),
            paradigms=figures_by_paradigm(scored),
            problems=self.file.problems + skipped,
            failed=self.failed,
            cases=scored,
        ).model_copy(update=page_seconds(scored))
        if not scored and (self.folder.path / "summary.json").exists():
            return summary  # an earlier report is worth more than an empty one
        exported = {case.id for case in cases if self.folder.run_file(case).with_suffix(".html").exists()}
        write_atomically(self.folder.path / "summary.json", summary.model_dump_json(indent=1))
        write_atomically(
            self.folder.path / "report.html", report_html(summary, self.file.path.name, exported)
        )
        return summary

    def _missing(self, run: Run | None) -> list[str]:
        ended = [name for name, trace in run.traces.items() if trace.outcome not in UNJUDGED] if run else []
        return [name for name in self.paradigms if name not in ended]

    def _keep(self, run: Run, case: EvalCase) -> None:
        mark(run, case)
        self.folder.save(run, case, self.file.images_of(case))
        self.results[case.id] = case_result(run, case)
        self.text_only |= TEXT_ONLY in run.notice
        self.latest = max(self.latest, run, key=lambda run: (run.created, run.model))
        if self.export:
            write_atomically(self.folder.run_file(case).with_suffix(".html"), self.export(run))
