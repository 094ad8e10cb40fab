import base64
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from agent.run import Evidence, Run, Step, Trace
from agent.store import load_run, save_run
from tests import ROOT
from tests.tools.page.test_upload import png_claiming
from tools.errors import InputError
from tools.page.box import Box
from tools.page.pixels import data_url
from tools.page.upload import MAX_BYTES

BOX = Box(0.1, 0.2, 0.3, 0.4)
HUGE = f"data:image/png;base64,{base64.b64encode(png_claiming(11_000, 10_000)).decode()}"
SVG = base64.b64encode(b"<svg xmlns='http://www.w3.org/2000/svg'/>").decode()


def a_run():
    steps = [
        Step(tool="crop", argument="HR", observation="HR = 91", regions=[BOX], link="https://example.org/a")
    ]
    evidence = [Evidence(value=91, text="91", span=(0, 2), source="crop", step=0, regions=[BOX])]
    return Run(
        question="Puls um 12 Uhr – wie hoch?",
        model="scripted",
        image=data_url(Image.new("RGB", (8, 6))),
        image_size=(8, 6),
        traces={"react": Trace(answer="91", outcome="answered", steps=steps, evidence=evidence)},
    )


def changed(path, value):
    data = target = json.loads(a_run().model_dump_json())
    *parents, last = [int(key) if key.isdigit() else key for key in path.split(".")]
    for key in parents:
        target = target[key]
    target[last] = value
    return json.dumps(data)


def load(directory, text):
    (directory / "run.json").write_text(text)
    return load_run(directory / "run.json")


def test_a_run_comes_back_as_it_was(tmp_path):
    save_run(a_run(), tmp_path / "new" / "run.json")
    assert load_run(tmp_path / "new" / "run.json") == a_run()


def test_a_run_saved_by_the_first_release_still_opens():
    run = load_run(ROOT / "tests" / "fixtures" / "format-1.json")
    [evidence] = run.traces["plan"].evidence
    assert (run.format, evidence.value, evidence.source) == (1, 28, "calculated")
    assert [operand.detail for operand in evidence.operands] == ["HR at 14:00", "HR at 08:00"]
    assert run.image.startswith("data:image/") and run.page.row("HR")


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    save_run(a_run(), tmp_path / "run.json")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save_run(Run(question="other", model="m"), tmp_path / "run.json")
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]
    assert load_run(tmp_path / "run.json") == a_run()


def test_a_run_with_only_the_promised_fields_and_unknown_ones_opens(tmp_path):
    step = {
        "thought": None,
        "tool": "finish",
        "argument": "91",
        "observation": None,
        "error": False,
        "regions": [],
    }
    trace = {
        "answer": "91",
        "outcome": "answered",
        "steps": [step | {"mood": "calm"}],
        "evidence": [{"value": 91, "source": "page", "regions": [BOX]}],
        "cost": {"model_calls": 1, "prompt_tokens": 2, "output_tokens": 3, "seconds": 0.5},
    }
    run = load(
        tmp_path, json.dumps({"format": 1, "question": "?", "model": "m", "traces": {"cot": trace}, "x": 1})
    )
    assert run.traces["cot"].evidence[0].regions == [BOX]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("[1]", "not a saved Fourlens run"),
        ('{"name": "a package"}', "not a saved Fourlens run"),
        (a_run().model_dump_json()[:-20], "damaged"),
        ('{"a":' * 100_000, "damaged"),
        (changed("format", 3), "newer Fourlens"),
        (changed("question", "\ud800"), "damaged"),
        (changed("traces.react.outcome", "triumph"), "traces.react.outcome"),
        (changed("image", "https://example.org/a.png"), "image"),
        (changed("image", f"data:image/svg+xml;base64,{SVG}"), "image"),
        (changed("image", f"data:image/png;base64,{SVG}"), "image"),
        (changed("image", a_run().image + '" alt="'), "image"),
        (changed("image_size", [0, 6]), "image size"),
        (changed("traces.react.steps.0.link", "javascript:void(0)"), "link"),
        (changed("traces.react.steps.0.regions.0.2", float("nan")), "box|finite"),
        (changed("traces.react.steps.0.regions.0.2", 640), "box"),
        (changed("traces.react.cost.seconds", float("inf")), "finite"),
        (changed("traces.react.evidence.0.step", 1), "step"),
        (changed("traces.react.evidence.0.operands", [{"value": 1, "source": "crop", "step": -1}]), "step"),
        (changed("traces.react.evidence.0.span", [1, 9]), "outside its answer"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_gets_a_clear_message(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)


def test_an_oversized_or_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        load_run(tmp_path / "run.json")
    with (tmp_path / "run.json").open("wb") as large:
        large.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="50 MB"):
        load_run(tmp_path / "run.json")


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)
PLACES = [*Run.model_fields, *(f"traces.react.{name}" for name in Trace.model_fields)]
PLACES += [f"traces.react.evidence.0.{name}" for name in Evidence.model_fields]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from(PLACES), ANY_JSON)
def test_any_value_anywhere_opens_or_is_refused(tmp_path_factory, place, value):
    try:
        run = load(tmp_path_factory.getbasetemp(), changed(place, value))
    except InputError as refusal:
        assert str(refusal).endswith(".")
    else:
        assert Run.model_validate_json(run.model_dump_json()) == run


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("question", "?" * 4001, "4,000 characters"),
        ("earlier", [{"question": "?", "model": "m"}] * 50, "50 questions"),
        ("branches", [{"question": "?", "model": "m"}] * 21, "20 branches"),
        ("more_pages", [{"image": HUGE, "page_number": number} for number in (2, 3, 4)], "320 megapixels"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_opened_file_is_held_to_the_limits(tmp_path, field, value, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, changed(field, value))
