"""The ZeroGPU path, in a really forked process but with a stand-in for the platform."""

import os
import sys
import threading
from dataclasses import replace
from types import SimpleNamespace

import pytest

from agent.events import Ended, Wrote
from agent.settings import Settings
from tests.conftest import wait_until
from tests.scripted import ScriptedBackend, playing, uses_tools
from tests.stand_in_spaces import Spaces
from tests.ui.server.test_service import finish
from tools.errors import InputError
from tools.page.upload import open_picture
from ui.samples import load_samples
from ui.server.performing import Edit
from ui.server.service import Busy, Job
from ui.server.sharing import Sharing
from ui.server.zerogpu import zero_gpu_service

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="ZeroGPU is Linux, where forking is safe")


@pytest.fixture
def spaces(monkeypatch):
    monkeypatch.setitem(sys.modules, "spaces", Spaces())
    return sys.modules["spaces"]


def on_zero_gpu(backend, **settings):
    sharing = Sharing(space=True, zero_gpu=True)
    service = zero_gpu_service(Settings(offline=True, **settings), sharing, lambda *_: backend)
    wait_until(lambda: service.status().state == "ready")
    return service


def ask(service, job):
    return finish(service.run(job, threading.Event()))


def slow_with_tools():
    class Slow(ScriptedBackend):
        def generate(self, request, cancel):
            if uses_tools(request):
                yield "Thought: "
                cancel.wait(30)
            yield from super().generate(request, cancel)

    return Slow(lambda request: "Answer: 42")


def test_the_whole_comparison_is_one_call_in_one_child(spaces):
    def reply(request):
        return f"Action: finish[{os.getpid()}]" if uses_tools(request) else f"Answer: {os.getpid()}"

    service = on_zero_gpu(ScriptedBackend(reply))
    answers = [trace.answer for trace in ask(service, Job("Who answers?")).traces.values()]
    [child], [duration] = spaces.children, spaces.durations
    assert answers == [str(child)] * 4
    assert service.settings.time_limit < duration


def test_a_model_on_the_cpu_is_not_forked_nor_held_to_the_gpus_time(spaces):
    backend = playing("Action: finish[42]")
    backend.info = replace(backend.info, backend="onnx")
    service = on_zero_gpu(backend)
    assert ask(service, Job("Why?")).traces["react"].answer == "42"
    assert spaces.durations and not spaces.children and service.settings.time_limit == Settings().time_limit


def test_a_crop_a_follow_up_and_a_what_if_work_across_the_fork(spaces, monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", None)  # the child's time is not spent on reading
    sheet = open_picture(load_samples()[0].image)
    service = on_zero_gpu(playing("Action: crop[Weight]", "Action: finish[92]"))
    first = ask(service, Job("What is the weight?", sheet, ["react"]))
    crop = first.traces["react"].steps[0]
    assert "92" in crop.observation and crop.regions
    second = ask(service, Job("In kg?", sheet, ["react"], after=first))
    assert [turn.question for turn in second.earlier] == [first.question]
    edited = ask(service, Job("In kg?", edit=Edit(second, "react", 1, observation="Weight = 9 kg")))
    assert [step.edited for step in edited.traces["react"].steps] == ["observation", None]


def test_finished_columns_survive_the_end_of_the_quota(spaces):
    service = on_zero_gpu(slow_with_tools())
    spaces.quota_ends = lambda event: isinstance(event, Ended)
    direct, react = ask(service, Job("Why?", paradigms=["direct", "react"])).traces.values()
    assert (direct.outcome, direct.answer) == ("answered", "42")
    assert (react.outcome, react.detail) == ("error", "ZeroGPU ended the run: GPU task aborted")


def test_a_spent_quota_is_a_plain_refusal(spaces):
    service = on_zero_gpu(playing())
    spaces.quota_is_spent = True
    with pytest.raises(Busy, match="exceeded your GPU quota"):
        ask(service, Job("Why?"))
    assert service.idle


def test_a_refusal_in_the_child_keeps_its_message(spaces):
    with pytest.raises(InputError, match="missing.py"):
        ask(on_zero_gpu(playing(), tools="missing.py"), Job("Why?"))


def test_stop_reaches_the_child(spaces):
    stop, events = threading.Event(), []
    for event in on_zero_gpu(slow_with_tools()).run(Job("Why?", paradigms=["react"]), stop):
        events.append(event)
        if isinstance(event, Wrote):
            stop.set()
    assert finish(events).traces["react"].detail == "Stopped."


@pytest.mark.parametrize(("factor", "asked", "limit"), [(1.5, 40, 50), (1.0, 60, 50), (None, 40, 30)])
def test_a_call_reserves_at_most_half_an_anonymous_quota(spaces, factor, asked, limit):
    if factor:
        spaces.zero = SimpleNamespace(config=SimpleNamespace(get_config=lambda: {"duration_factor": factor}))
    assert (on_zero_gpu(playing()).settings.time_limit, spaces.durations) == (limit, [asked])
