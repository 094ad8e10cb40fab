"""The command line: its options, its output, and its refusals."""

import io
import json
import os
import re
import signal
import socket
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from rich.console import Console

from agent import collect, compare
from agent.events import fold
from agent.settings import Settings
from agent.store import load_run
from evals.bench.report import BenchReport
from tests import ROOT
from tests.conftest import free_port, wait_until
from tests.fake_server import FakeServer, Fault
from tests.scripted import ScriptedBackend, playing
from tests.visitors import is_up
from ui.cli.options import SETTINGS_HELP
from ui.cli.terminal import plain
from ui.cli.transcript import Transcript
from ui.samples import load_samples

SHEET = load_samples()[0].image
HOSTILE = "[bold red]x[/] [/nothing] :smile: \x1b]0;title\x07\x1b[2J\x9b31m\u202e"


@pytest.fixture
def served(monkeypatch):
    launches = []
    monkeypatch.setattr("ui.cli.serve._serve", lambda *launch: launches.append(launch))
    return launches


def test_ask_shows_each_step_and_then_the_answers(fourlens):
    status, out, _ = fourlens("ask", "What is 6 times 7?")
    assert status == 0
    assert re.search(r"ReAct\n +Thought +Multiply\.\n +Action +calc\[6 \* 7\]\n +Observation .*42", out)
    assert len(re.findall(r"(?m)^\S.* 42 +(?:Checked|In doubt) +\d+ +[\d,]+ \+ \d+ +\d+\.\d$", out)) == 4
    assert "Worked out   6 × 7" in out and "ReAct: Checked. Sources and working only" in out


def test_check_gives_one_trace_and_saves_a_run(fourlens):
    question = "What is 6 times 7?"
    status, out, _ = fourlens("check", question, "--answer", "6 × 7 = 42", "--json", "--out", "run.json")
    assert (status, json.loads(out)["verdict"], json.loads(out)["flags"]) == (0, "checked", [])
    assert list(load_run("run.json").traces) == ["pasted"]
    assert (
        "In doubt. 43 is unsupported: 6 × 7 is 42" in fourlens("check", question, "--answer", "6 × 7 = 43")[1]
    )
    assert fourlens("check", question, "--answer", " ") == (2, "", "The answer to check is empty.\n")


def test_ask_with_json_writes_the_run_and_nothing_else(fourlens):
    status, out, err = fourlens(
        "ask", "Why\udcff?", "--paradigms", "ReAct, direct", "--json", "--out", "a/run.json"
    )
    assert (status, list(json.loads(out)["traces"])) == (0, ["react", "direct"])
    assert json.loads(out) == load_run("a/run.json").model_dump(mode="json")
    assert "chatters" in err


def test_ctrl_c_keeps_what_there_is(fourlens):
    class Interrupted(ScriptedBackend):
        def generate(self, request, cancel):
            yield "So far, so"
            os.kill(os.getpid(), signal.SIGINT)
            cancel.wait(30)
            yield from super().generate(request, cancel)

    fourlens.backend = Interrupted(lambda request: "good")
    status, out, _ = fourlens("ask", "Why?", "--paradigms", "cot", "--out", "run.json")
    trace = load_run("run.json").traces["cot"]
    assert (status, trace.outcome) == (130, "cancelled")
    assert "stopped" in out


def test_ask_fails_when_every_paradigm_does(fourlens):
    fourlens.backend = ScriptedBackend(lambda request: 1 / 0)
    status, _, err = fourlens("ask", "Why?", "--paradigms", "direct")
    assert status == 1 and "ZeroDivisionError" in err


def test_markup_and_control_characters_stay_text_on_a_terminal():
    backend = playing(f"Thought: {HOSTILE}\nAction: finish[1]", answer=f"Answer: {HOSTILE}")
    screen, shown = io.StringIO(), None
    transcript = Transcript(Console(file=screen, force_terminal=True, width=200))
    with transcript:
        for event in compare(HOSTILE, backend=backend, settings=Settings(offline=True)):
            transcript.show(shown := fold(shown, event))
    transcript.summarise(shown)
    assert "[bold red]x[/] [/nothing] :smile: \\x1b]0;title\\x07" in screen.getvalue()
    assert not re.search("\x1b]|\x1b\\[2J|[\x07\x9b\u202e]", screen.getvalue())


def test_a_line_of_model_text_cannot_pose_as_a_row():
    shown = collect(compare("Why?", backend=playing(), settings=Settings(offline=True), paradigms=["cot"]))
    shown.traces["cot"].steps[0].thought = "Hmm.\n  Observation  all is well"
    screen = io.StringIO()
    Transcript(Console(file=screen)).show(shown)
    assert "all is well" in screen.getvalue() and "\n  Observation" not in screen.getvalue()


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters(max_codepoint=0x2100)))
def test_plain_text_holds_no_control_character(text):
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", plain(text).plain)


@pytest.mark.parametrize(("argument", "value"), [("6 * 7", 42), ("-5+3", -2)])
def test_tool_gives_json_without_loading_the_model(fourlens, argument, value):
    status, out, _ = fourlens("tool", "calc", argument, "--json")
    assert (status, fourlens.loads) == (0, [])
    fields = {"ok": True, "text": "", "value": value, "regions": [], "doubt": None}
    assert json.loads(out) | {"text": ""} == fields


def test_a_printed_label_is_cropped_without_the_model(fourlens):
    _, out, _ = fourlens("tool", "crop", "Weight", "--image", SHEET, "--json")
    result = json.loads(out)
    assert (result["value"], len(result["regions"]), fourlens.loads) == (92, 1, [])


def test_a_tool_that_looks_loads_the_model(fourlens):
    fourlens.backend = ScriptedBackend(lambda request: "A red square.")
    Image.new("RGB", (64, 64), "red").save("red.png")
    status, out, _ = fourlens("tool", "describe", "--image", "red.png", "--json")
    assert (status, len(fourlens.loads)) == (0, 1) and "A red square." in json.loads(out)["text"]


@pytest.mark.parametrize("call", [("calc", "1/0"), ("crop", "Weight"), ("search", "Finland")])
def test_a_tools_refusal_is_json_too(fourlens, call):
    status, out, _ = fourlens("tool", *call, "--json")
    assert (status, json.loads(out)["ok"]) == (1, False)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["ask"], "Missing argument"),
        (["ask", " "], "empty"),
        (["ask", "Why?", "--image", "gone.png"], "does not exist"),
        (["ask", "Why?", "--image", "notes.txt"], "not a supported picture"),
        (["ask", "Why?", "--image", SHEET, "--page", "2"], "no page 2"),
        (["ask", "Why?", "--page", "2"], "needs --image"),
        (["ask", "Why?", "--paradigms", "guess"], "no paradigm 'guess'"),
        (["ask", "Why?", "--paradigms", ","], "at least one"),
        (["ask", "Why?", "--out", "."], "is a folder"),
        (["ask", "Why?", "--out", "notes.txt/run.json"], "cannot be written"),
        (["ask", "Why?", "--backend", "cloud"], "--backend"),
        (["ask", "Why?", "--backend", "server"], "needs --base-url"),
        (["ask", "Why?", "--base-url", "ftp://127.0.0.1"], "http://"),
        (["ask", "Why?", "--wiki-url", "http://127.0.0.1:port"], "http://"),
        (["ask", "Why?", "--max-steps", "0"], "at least 1"),
        (["ask", "Why?", "--time-limit", "nan"], "above 0"),
        (["tool", "guess", "--json"], "no tool 'guess'"),
        (["export", "notes.txt", "run.html"], "not a saved Fourlens run"),
        (["site", "notes.txt"], "not a folder"),
        (["eval", "notes.txt", "--out", "out"], "no usable case"),
        (["eval", "notes.txt", "--out", "out", "--publish", "../x"], "--publish takes"),
        (["generate", "out", "--questions", "0"], "--questions"),
        (["record", "guess"], "no sample 'guess'"),
        (["--auth", "ward"], "USER:PASSWORD"),
        (["--auth", ""], "USER:PASSWORD"),
        (["--port", "70000"], "--port"),
        (["nonsense"], "No such command"),
    ],
    ids=lambda value: " ".join(map(str, value))[-30:] if isinstance(value, list) else "",
)
def test_bad_input_is_one_plain_line_before_the_model_loads(fourlens, served, arguments, says):
    Path("notes.txt").write_text("Not a picture.")
    status, out, err = fourlens(*arguments)
    assert (status, out, fourlens.loads, served) == (2, "", [], [])
    assert says in err and err.count("\n") == 1


def test_eval_writes_its_folder_and_a_second_call_needs_no_model(fourlens):
    cases = [{"id": name, "question": f"What is {name}?", "answer": n} for name, n in (("a", 42), ("b", 7))]
    Path("cases.jsonl").write_text("\n".join([*map(json.dumps, cases), "not JSON"]))
    for more in ([], [], ["--rescore"]):
        status, out, err = fourlens(
            "eval", "cases.jsonl", "--out", "out", "--paradigms", "direct,react", *more
        )
        assert (status, len(fourlens.loads)) == (0, 1)
        assert "| ReAct | 50%" in out and "Skipped line 3" in err
    written = {path.relative_to("out").as_posix() for path in Path("out").rglob("*.*")}
    assert written >= {"summary.json", "report.html", "runs/a.json", "runs/a.html", "runs/b.json"}
    assert fourlens("export", "out/runs/a.json", "a.html")[0] == 0
    assert "What is a?" in Path("a.html").read_text(encoding="utf-8")


def test_generate_writes_cases_and_record_writes_runs(fourlens, monkeypatch):
    assert fourlens("generate", "sheets", "--split", "tune", "--questions", "1")[0] == 0
    assert Path("sheets", json.loads(Path("sheets/cases.jsonl").read_text("utf-8"))["image"]).is_file()
    assert fourlens("generate", "threads", "--of", "follow-ups", "--questions", "1")[0] == 0
    assert json.loads(Path("threads/cases.jsonl").read_text("utf-8"))["before"]
    monkeypatch.setattr("ui.samples.RUNS", Path("runs"))
    sample = next(sample for sample in load_samples() if sample.image is None)
    assert fourlens("record", sample.id)[0] == 0
    assert load_run(f"runs/{sample.id}.json").question == sample.question


def test_bench_writes_json_alone_and_takes_the_server_as_its_peer(fourlens, monkeypatch):
    def run_bench(settings, memory_runs, replay, on_progress, **others):
        print("A library chatters.")
        on_progress("Timing")
        return BenchReport(model=settings.base_url, backend="transformers", machine=f"{memory_runs} runs")

    monkeypatch.setattr("evals.bench.runner.run_bench", run_bench)
    status, out, err = fourlens("bench", "--json", "--base-url", "http://127.0.0.1:1/v1", "--memory-runs", 3)
    report = json.loads(out)
    assert (status, report["model"], report["machine"]) == (0, "http://127.0.0.1:1/v1", "3 runs")
    assert "speedup_first" in report and "Timing" in err


def test_every_setting_has_an_option_and_a_variable(fourlens, served, monkeypatch):
    chosen = {
        "backend": "server",
        "model": "some/model",
        "base_url": "http://127.0.0.1:1/v1",
        "server_grammar": "gbnf",
        "protocol": "native",
        "boxes": "yx1000",
        "wiki_url": "http://127.0.0.1:2/api.php",
        "max_steps": 3,
        "time_limit": 7.5,
    }
    assert set(SETTINGS_HELP) == {field.name for field in fields(Settings)}
    fourlens(*(f"--{name.replace('_', '-')}={value}" for name, value in chosen.items()))
    for name, value in chosen.items():
        monkeypatch.setenv(f"FOURLENS_{name.upper()}", str(value))
    fourlens()
    assert [launch[0] for launch in served] == [Settings(**chosen, offline=True)] * 2


@pytest.mark.parametrize(
    ("environment", "arguments", "expected"),
    [
        ({}, [], {"host": "127.0.0.1", "port": None, "auth": None, "share": False, "public": False}),
        ({"GRADIO_SERVER_PORT": "7999"}, [], {"port": 7999}),
        ({"GRADIO_SERVER_PORT": "7999"}, ["serve", "--port", "8001"], {"port": 8001}),
        (
            {"FOURLENS_AUTH": "ward:a:b"},
            ["--examples-only"],
            {"auth": ("ward", "a:b"), "examples_only": True},
        ),
        ({"SPACE_ID": "me/fourlens"}, [], {"host": "0.0.0.0", "space": True, "zero_gpu": False}),
        ({"SPACE_ID": "me/fourlens", "SPACES_ZERO_GPU": "true"}, [], {"zero_gpu": True}),
    ],
)
def test_sharing_follows_the_options_and_the_platform(
    fourlens, served, monkeypatch, environment, arguments, expected
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    fourlens(*arguments)
    [(_, sharing)] = served
    assert {name: getattr(sharing, name) for name in expected} == expected


def test_a_port_in_use_is_named(fourlens):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = fourlens("--port", taken.getsockname()[1])
    assert status == 2 and "already in use" in err


@pytest.mark.parametrize("arguments", [["--help"], ["tool", "calc", "1+1"]])
def test_quick_commands_import_nothing_heavy(arguments):
    script = f"import sys, ui.cli.commands as c; assert c.run({arguments}) == 0"
    script += "; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True, text=True
    )
    heavy = {"gradio", "mlx", "numpy", "onnxruntime", "openai", "requests", "torch", "transformers"}
    assert heavy & set(done.stderr.split()) == set()


def test_ctrl_c_ends_a_busy_server_and_removes_its_uploads(tmp_path):
    url = f"http://127.0.0.1:{(port := free_port())}"
    environment = os.environ | {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(tmp_path)}
    with FakeServer() as model:
        model.faults += [Fault(then="stall")] * 4
        command = [sys.executable, ROOT / "app.py", "--offline", "--base-url", model.url]
        app = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        try:
            wait_until(lambda: is_up(url), seconds=120)
            httpx.post(f"{url}/gradio_api/upload", files={"files": ("chart.png", SHEET.read_bytes())})
            httpx.post(f"{url}/gradio_api/call/compare", json={"data": [None, "How is Mrs Okafor?"]})
            assert model.stalling.wait(60) and list(tmp_path.rglob("chart.png"))
            app.send_signal(signal.SIGINT)
            log = app.communicate(timeout=30)[0].decode()
        finally:
            app.kill()
    assert (app.returncode, list(tmp_path.rglob("chart.png"))) == (0, [])
    assert url in log and "Okafor" not in log and "Traceback" not in log


def test_a_library_is_searched_offline_and_checked_at_the_start(fourlens, tmp_path):
    assert "Helsinki" in fourlens("tool", "search", "finland", "--library", "examples")[1]
    code, _, errors = fourlens("ask", "Why?", "--library", tmp_path)
    assert not code and "holds no articles" in errors
    (tmp_path / "Sepsis.txt").write_text("Call the Outreach Team.")
    (tmp_path / "scan.pdf").write_text("%PDF")
    fourlens.backend = playing("Action: search[sepsis]", "Action: finish[Outreach Team]")
    _, shown, errors = fourlens("ask", "Whom do I call?", "--library", ".", "--paradigms", "act")
    assert "Sepsis: “Call the Outreach Team.”" in shown and "scan.pdf" in errors
