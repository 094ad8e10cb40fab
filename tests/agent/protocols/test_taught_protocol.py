"""The taught protocol, with a scripted model: its prompts, its grammar, and how its runs are shown."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from PIL import Image
from rich.console import Console
from tokenizers import Tokenizer

from agent import collect, compare, comparison
from agent.backends.defaults import LAST_RESORT
from agent.backends.local.writer import Meter, Vocabulary, Writer
from agent.backends.protocol import Request
from agent.paradigms import FOUR, PARADIGMS
from agent.prompts.taught import conversation
from agent.protocols.grammar import reply_form, with_thought
from agent.protocols.taught import read_step
from agent.run import Call, Flag, Run, Step, Trace
from agent.settings import Settings
from agent.text.plain_text import neutralise
from tests.agent.evidence.test_evidence import PAGE
from tests.scripted import ScriptedBackend, steps_taken
from tools.errors import InputError
from tools.toolbox import NAMES, OFFLINE
from ui.cli.transcript import Transcript
from ui.render.export import export_html

HR = "What was the heart rate at 12:00?"
REPLIES = [
    " Thought: I need x[0], and Action: words.\nAction: calc[mean(x[y > 38])]",
    " Thought: I need the date.\nAction: today[]",
    " Thought: It is 37.6 °C.\nAction: calc[max(x)]",
    " Thought: So far, so good\nAction: shock_index[104, 156]",
    " Thought: Done.\nAction: finish[Yes: 104 bpm at 14:00 (rising).]",
    " Thought: Next.\nAction: calc[x[-1] - x[0]]",
]


@pytest.fixture(autouse=True)
def known_page(monkeypatch):
    monkeypatch.setattr(comparison, "read_page", lambda image: PAGE.model_copy(update={"seconds": 50.0}))


def taught(*actions):
    """A model with an adapter, which takes these actions in turn and keeps to each grammar's form."""

    def reply(request):
        form = request.grammar
        if request.messages[0].text.endswith("Critique"):
            return " Thought: Read the cell."
        if request.messages[0].text.endswith("Plan"):
            return f" 1. {actions[0]}"
        at = steps_taken(request) if form.startswith((" Thought", " Action")) else -1
        ending = f"Action: {actions[min(at, len(actions) - 1)]}" if "Action" in form else "Answer: 91 bpm"
        return f" Thought: I read it.\n{ending}" if "Thought" in form else f" {ending}"

    backend = ScriptedBackend(reply, small=True)
    backend.info = replace(backend.info, adapter="tiny@00000000")
    return backend


def ask(backend, question=HR, paradigms=FOUR, image=True, **options):
    picture = Image.new("RGB", (60, 60), "white") if image else None
    settings = Settings(offline=True, **options)
    return collect(compare(question, picture, backend=backend, paradigms=paradigms, settings=settings))


def in_terminal(run):
    screen = io.StringIO()
    transcript = Transcript(Console(file=screen, width=200))
    transcript.show(run)
    transcript.summarise(run)
    return screen.getvalue()


def test_an_adapter_makes_auto_taught_and_all_four_get_the_taught_prompt():
    backend, question = taught("crop[HR at 12:00]", "finish[91 bpm]"), f"{HR} And what is the weight?"
    run = ask(backend, question)
    assert (run.protocol, run.adapter) == ("taught", "tiny@00000000")
    assert run.page_cost.text_seconds == 50
    for trace in run.traces.values():
        assert trace.answer == "91 bpm"
        assert not any(step.offered or step.heading for step in trace.steps)
    picture = [Image.new("RGB", (1, 1))]
    openings = {
        conversation(question, PAGE, picture, thinks=thinks, acts=acts)[0].text
        for thinks in (False, True)
        for acts in (False, True)
    }
    assert {request.messages[0].text for request in backend.requests} == openings
    assert {request.max_tokens for request in backend.requests} == {400}
    assert all(re.fullmatch(request.grammar, backend.reply(request)) for request in backend.requests)
    assert "tiny@00000000" in export_html(run) and "tiny@00000000" in in_terminal(run)


def test_every_tool_is_in_the_grammar_and_those_that_cannot_work_refuse():
    backend = taught("search[Linux]", "crop[HR]", "finish[No idea]")
    steps = ask(backend, paradigms=["act"], image=False).traces["act"].steps
    assert steps[0].observation == OFFLINE and "needs an image" in steps[1].observation
    assert {request.grammar for request in backend.requests} == {reply_form(thinks=False, tools=NAMES)}


def test_only_finish_is_left_at_the_step_limit():
    backend = taught("calc[1 + 1]", "finish[2]")
    assert ask(backend, paradigms=["act"], max_steps=1).traces["act"].answer == "2"
    assert not re.fullmatch(backend.requests[-1].grammar, " Action: calc[1 + 1]")


@pytest.mark.parametrize("reply", REPLIES)
def test_a_reply_in_the_form_is_read_to_the_letter(reply):
    assert re.fullmatch(reply_form(thinks=True, tools=NAMES), reply)
    step = read_step(reply, dict.fromkeys(NAMES))
    assert f" Thought: {step.thought}\nAction: {step.tool}[{step.argument}]" == reply


@pytest.mark.parametrize("action", ["mean[x]", "calc[x[y[0]]]", "calc[1] ", "calc[1\n]", "finish[]"])
def test_the_grammar_refuses_other_forms(action):
    assert not re.fullmatch(reply_form(thinks=False, tools=NAMES), f" Action: {action}")


def test_a_look_is_asked_in_directs_form():
    backend = taught("describe[]", "finish[91 bpm]")
    step = ask(backend, paradigms=["act"]).traces["act"].steps[0]
    assert step.observation.startswith("91 bpm") and backend.requests[1].grammar.startswith(" Answer")


@pytest.mark.parametrize("name", [name for name in PARADIGMS if name not in FOUR])
def test_every_challenger_runs(name):
    trace = ask(taught("crop[HR at 12:00]", "finish[91 bpm]"), paradigms=[name]).traces[name]
    assert trace.answer == "91 bpm"


def endings(backend):
    """Each request's opening message, after the page's index."""
    return [request.messages[0].text.partition("every 2 h\n")[2] for request in backend.requests]


def test_a_plan_has_its_own_form_and_the_next_is_told_what_failed():
    backend = taught("calc[mean(x[y > 38])]", "finish[none]")
    failed = ask(backend, paradigms=["plan"]).traces["plan"].steps[1]
    first, second, answering = endings(backend)
    assert (first, answering) == (f"Question: {HR}\nPlan", f"Question: {HR}\nAct")
    assert second == f"Tried: calc[mean(x[y > 38])]\nGot: {neutralise(failed.observation)}\n{first}"
    form = backend.requests[0].grammar
    assert re.fullmatch(form, " 1. row[HR]\n2. calc[mean(HR)]") and not re.fullmatch(form, " 1. finish[1]")


def test_reflect_has_its_own_name():
    backend = taught("finish[91]")
    ask(backend, paradigms=["reflect"])
    assert endings(backend) == [f"Question: {HR}\nReflect"]


def test_a_critique_is_given_an_account_and_becomes_a_hint():
    backend = taught("crop[Weight]", "finish[73]")
    ask(backend, paradigms=["retry"])
    assert endings(backend)[2:4] == [
        f"Tried: crop[Weight]\nGot: Weight = 92 kg\nSaid: 73\nQuestion: {HR}\nCritique",
        f"Hint: Read the cell.\nQuestion: {HR}\nReact",
    ]


@pytest.mark.parametrize("small", [True, False])
def test_only_a_small_untaught_model_is_held_to_the_form(small):
    backend = ScriptedBackend(lambda request: "Action: finish[91]", small=small)
    backend.info = replace(backend.info, takes_grammar=True)
    assert ask(backend, paradigms=["act"]).protocol == "free"
    grammar = backend.requests[0].grammar
    assert re.fullmatch(grammar, " Action: crop[HR]") if small else grammar is None


def test_what_is_gone_names_what_to_use():
    with pytest.raises(InputError, match="Use taught .* free"):
        Settings(protocol="guided")
    with pytest.raises(InputError, match="Use page_text"):
        ask(taught(), paradigms=["rules"])


def test_menus_and_doubts_are_shown_in_every_view():
    call = Call(prompt="P", reply="R", least_probability=0.31, wavered="“<b>” or “Temp”")
    steps = [Step(tool="crop", argument="HR", offered=["crop[HR]"], calls=[call]), Step(tool="finish")]
    flags = [Flag(kind="unsure", message="It wavered: <b>.", step=0)]
    run = Run(question="Q", model="m")
    run.traces = {"react": Trace(answer="1", outcome="answered", steps=steps, flags=flags)}
    page, terminal = export_html(run), in_terminal(run)
    assert "The harness chose from a menu" in page and "The harness chose from a menu" in terminal
    assert "It wavered: &lt;b&gt;." in page and "In doubt" in page and "“&lt;b&gt;”" in page
    assert "Step 1: It wavered" in terminal and "ReAct: In doubt. It wavered" in terminal


@pytest.fixture(scope="module")
def vocabulary():
    file = try_to_load_from_cache(LAST_RESORT, "tokenizer.json")
    if not isinstance(file, str):
        pytest.skip("SmolVLM's tokenizer is not on this machine.")
    return Vocabulary(Tokenizer.from_file(file), 0, ["<end_of_utterance>"])


def written(vocabulary, text, form, rival=None):
    """What a model gets through the grammar if it means exactly this text, and doubts `rival`'s first."""
    meant = [*vocabulary.encode(text), *vocabulary.ends]
    writer = Writer(Request((), 400, grammar=form), vocabulary, len)
    writer.open()
    while not writer.done:
        logits = np.zeros(vocabulary.for_grammars.vocab_size, np.float32)
        logits[token := meant[len(writer.tokens)]] = 30
        if rival and [token] == vocabulary.encode(rival[0]):
            logits[vocabulary.encode(rival[1])[0]] = 31
        writer.advance(logits)
    assert writer.tokens == meant[:-1]
    return writer.usage(Meter())


@pytest.mark.parametrize("text", REPLIES)
def test_forcing_keeps_the_natural_tokens(vocabulary, text):
    thought, action = text.removeprefix(" Thought: ").split("\n")
    assert written(vocabulary, text, reply_form(thinks=True, tools=NAMES)).least_probability > 0.99
    written(vocabulary, text, with_thought(reply_form(thinks=True, tools=NAMES), thought))
    written(vocabulary, f" {action}", reply_form(thinks=False, tools=NAMES))
    written(vocabulary, f" Thought: {thought}\nAnswer: 91 bpm.", reply_form(thinks=True, tools=None))
    written(vocabulary, " Action: finish[(91)]", reply_form(thinks=False, tools=()))


def test_doubt_is_measured_before_the_mask(vocabulary):
    usage = written(vocabulary, " Action: row[HR]", reply_form(thinks=False, tools=NAMES), (" row", " mean"))
    assert usage.least_probability == pytest.approx(0.269, abs=0.01) and usage.log_probability > -0.01
    assert usage.wavered == "“row” or “mean”"


def test_a_tree_opens_each_reply_with_its_kept_path():
    form = reply_form(thinks=True, tools=None, so_far="I need x (a sum).")
    assert re.fullmatch(form, " Thought: I need x (a sum). It is 3.\nAnswer: 3")
    assert re.fullmatch(form, " Thought: I need x (a sum).\nAnswer: 3")
    assert not re.fullmatch(form, " Thought: I need y.\nAnswer: 3")
