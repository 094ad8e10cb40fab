"""The figures of an evaluation: what summary.json holds."""

from collections import Counter
from statistics import fmean

from pydantic import BaseModel

from agent.paradigms import PARADIGMS
from agent.run import Cost, PageCost, Run, Trace
from evals.cases import EvalCase
from evals.scoring.coverage import covers
from evals.scoring.intervals import Estimate, Share, mean, paired_difference, share
from evals.scoring.overlap import exact_match, f1

BASELINE = "direct"


class Result(BaseModel):
    """One paradigm on one case."""

    answer: str | None
    correct: bool | None  # None: the harness stopped it
    outcome: str
    detail: str
    flagged: bool
    covered: bool | None
    box_areas: list[float]
    cost: Cost
    exact: bool | None = None  # these two, for a judged answer in words to a question with no image
    f1: float | None = None


class CaseResult(BaseModel):
    id: str
    kind: str
    question: str
    expected: str
    results: dict[str, Result]
    page_cost: PageCost = PageCost()


class Figures(BaseModel):
    """One paradigm on all cases. Costs are means for one judged question."""

    title: str
    accuracy: Share | None
    difference_from_direct: Estimate | None
    not_judged: int  # errors of the harness and cancelled traces; not counted as wrong
    outcomes: dict[str, int]
    model_calls: float | None
    prompt_tokens: float | None
    output_tokens: float | None
    seconds: float | None
    box_coverage: Share | None
    mean_box_area: float | None
    wrong_flagged: Share | None
    right_flagged: Share | None
    checked_right: Share | None = None  # of the answers shown as checked
    by_kind: dict[str, Share]
    exact_match: Share | None = None  # these three, if every case has them
    exact_over_direct: Estimate | None = None
    f1: Estimate | None = None


class Summary(BaseModel):
    model: str
    backend: str
    protocol: str
    adapter: str = ""
    text_only: bool = False  # the cases have images, and the model could not see them
    blank_crops: bool = False
    created: str  # of the latest run
    questions: int
    paradigms: dict[str, Figures]
    text_seconds: float | None = None  # these two are means for reading a case's pages, where that was done
    image_seconds: float | None = None
    problems: list[str] = []  # lines and cases that were skipped
    failed: int = 0  # those of them that Fourlens itself failed on
    cases: list[CaseResult] = []

    @property
    def unfinished(self) -> list[CaseResult]:
        """The cases with a trace that was not judged."""
        return [case for case in self.cases if any(r.correct is None for r in case.results.values())]

    @property
    def has_spans(self) -> bool:
        return any(figures.exact_match for figures in self.paradigms.values())


def case_result(run: Run, case: EvalCase) -> CaseResult:
    results = {name: _result(name, trace, case, run.turn) for name, trace in run.traces.items()}
    asked = case.model_dump(include={"id", "kind", "question"})
    return CaseResult(**asked, expected=case.answer, results=results, page_cost=run.page_cost)


def _result(name: str, trace: Trace, case: EvalCase, turn: int) -> Result:
    regions = list(dict.fromkeys(region for step in trace.steps for region in step.regions))
    draws_boxes = PARADIGMS[name].uses_tools if name in PARADIGMS else bool(regions)
    is_span = trace.correct is not None and case.match == "text" and not (case.image or case.parts)
    given, rights = trace.answer or "", (case.answer, *case.also)
    return Result(
        answer=trace.answer,
        correct=trace.correct,
        outcome=trace.outcome or "cancelled",
        detail=trace.detail,
        flagged=bool(trace.flags),
        covered=covers([region.turned(-turn) for region in regions], case) if draws_boxes else None,
        box_areas=[round(region.area, 5) for region in regions],
        cost=trace.cost,
        exact=any(exact_match(given, right) for right in rights) if is_span else None,
        f1=max(f1(given, right) for right in rights) if is_span else None,
    )


def figures_by_paradigm(cases: list[CaseResult]) -> dict[str, Figures]:
    present = dict.fromkeys(name for case in cases for name in case.results)
    return {name: _figures(name, cases) for name in dict.fromkeys([*PARADIGMS, *present]) if name in present}


def page_seconds(cases: list[CaseResult]) -> dict[str, float | None]:
    costs, names = [case.page_cost for case in cases], ("text_seconds", "image_seconds")
    return {name: _mean([getattr(cost, name) for cost in costs if getattr(cost, name)]) for name in names}


def _figures(name: str, cases: list[CaseResult]) -> Figures:
    ran = [case.results[name] for case in cases if name in case.results]
    judged = _judged(name, cases)
    results = [case.results[name] for case in judged]
    paired = [] if name == BASELINE else _judged(BASELINE, judged)
    by_kind = {
        kind: share(bool(case.results[name].correct) for case in judged if case.kind == kind)
        for kind in dict.fromkeys(case.kind for case in judged if case.kind)
    }
    spans = results if all(result.exact is not None for result in results) else []
    answered = [result for result in results if result.answer]  # the others have nothing to doubt
    return Figures(
        title=PARADIGMS[name].title if name in PARADIGMS else name,
        accuracy=share(bool(result.correct) for result in results),
        difference_from_direct=paired_difference(
            (bool(case.results[name].correct), bool(case.results[BASELINE].correct)) for case in paired
        ),
        not_judged=len(ran) - len(results),
        outcomes=Counter(result.outcome for result in ran),
        model_calls=_mean([result.cost.model_calls for result in results]),
        prompt_tokens=_mean([result.cost.prompt_tokens for result in results]),
        output_tokens=_mean([result.cost.output_tokens for result in results]),
        seconds=_mean([result.cost.seconds for result in results]),
        box_coverage=share(result.covered for result in results if result.covered is not None),
        mean_box_area=_mean([area for result in results for area in result.box_areas]),
        wrong_flagged=share(one.flagged for one in answered if not one.correct),
        right_flagged=share(one.flagged for one in answered if one.correct),
        checked_right=share(bool(one.correct) for one in answered if not one.flagged),
        by_kind={kind: accuracy for kind, accuracy in by_kind.items() if accuracy},
        exact_match=share(bool(result.exact) for result in spans),
        exact_over_direct=paired_difference(
            (bool(case.results[name].exact), bool(case.results[BASELINE].exact)) for case in paired if spans
        ),
        f1=mean([result.f1 or 0.0 for result in spans]),
    )


def _judged(name: str, cases: list[CaseResult]) -> list[CaseResult]:
    return [case for case in cases if name in case.results and case.results[name].correct is not None]


def _mean(values: list[float]) -> float | None:
    return round(fmean(values), 4) if values else None
