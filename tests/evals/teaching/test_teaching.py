"""Lessons, and `fourlens teach` on a tiny model with SmolVLM's own processor."""

import json
import re
import subprocess
import sys
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoConfig, Idefics3ForConditionalGeneration, Idefics3Processor

from agent.backends.adapter import SHIPPED, WEIGHTS, read_adapter
from agent.backends.defaults import LAST_RESORT
from agent.backends.download import fetch
from agent.protocols.grammar import reply_form
from evals.local_wiki import LocalWiki
from evals.teaching import linear
from evals.teaching.kinds.knowledge import articles
from evals.teaching.lessons import Author
from evals.teaching.packing import Tree, learn
from evals.teaching.pages.shelf import document
from evals.teaching.reader import Reader
from evals.teaching.student import Student
from evals.teaching.wording import spell
from tools.toolbox import NAMES
from ui.cli.commands import run

TOOL_FILE = """from tools.tool import Result, Tool, ToolError
def double(argument, context):
    if not argument.isdigit():
        raise ToolError("Give a whole number.")
    return Result(str(2 * int(argument)))
TOOL = Tool("double", ("number",), "Doubles.", double, "calculated", examples={examples})
"""


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    sheet, rng = document(0, 7, tmp_path_factory.mktemp("pages")), Random(7)
    with LocalWiki(articles()) as wiki:
        author = Author(wiki.url)
        return [write(sheet, rng) for write in [author.about_page] * 150 + [author.apart_from_page] * 30]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder, config = tmp_path_factory.mktemp("tiny"), AutoConfig.from_pretrained(fetch(LAST_RESORT))
    size = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config.text_config.update(size | {"num_hidden_layers": 2, "num_key_value_heads": 1, "head_dim": 16})
    config.vision_config.update(size | {"num_hidden_layers": 1})
    torch.manual_seed(0)
    Idefics3ForConditionalGeneration(config).save_pretrained(folder)
    Idefics3Processor.from_pretrained(fetch(LAST_RESORT)).save_pretrained(folder)
    return folder


def teach(*arguments):
    """In a process of its own: teaching changes torch's threads and the allocator."""
    command = [
        sys.executable,
        "-c",
        "from ui.cli.commands import main; main()",
        "teach",
        *map(str, arguments),
    ]
    return subprocess.run(command, capture_output=True, text=True)


def test_every_lesson_is_taught_four_ways_from_one_question_and_index(lessons):
    assert len({lesson.kind for lesson in lessons}) > 30
    for lesson in lessons:
        talks = {name: messages for name, messages, _ in lesson.conversations()}
        assert list(talks) == ["direct", "cot", "act", "react"]
        assert len({messages[0].text.rpartition("\n")[0] for messages in talks.values()}) == 1
        assert talks["direct"][0].images == talks["cot"][0].images == (lesson.document.drawing.image,)
        actions = [[m.text.rpartition("\n")[2] for m in talks[name][1:]] for name in ("act", "react")]
        assert actions[0] == actions[1]


def test_the_grammar_allows_all_that_is_taught(lessons):
    for lesson in lessons:
        for name, messages, _ in lesson.conversations():
            form = reply_form(thinks=name in ("cot", "react"), tools=NAMES if "act" in name else None)
            assert all(re.fullmatch(form, f" {m.text}") for m in messages if m.role == "assistant")


def test_a_wrong_turn_is_shown_and_only_its_action_after_a_thought_is_learnt(lessons):
    lesson = next(lesson for lesson in lessons if lesson.astray)
    learnt = {name: turns for name, _, turns in lesson.conversations()}
    assert learnt["act"][0] == "" and learnt["react"][0].startswith("Action: ")


@settings(derandomize=True, database=None, deadline=None)
@given(st.recursive(st.sampled_from(["a", "b c", ""]), lambda t: st.builds("x<{}|{}>".format, t, t)))
def test_a_template_leaves_no_choice_unmade(template):
    assert not set("<|>") & set(spell(template, Random(0)))


@pytest.mark.model
def test_teaching_resumes_and_its_loss_is_the_one_that_peft_finds(tiny, lessons, tmp_path, monkeypatch):
    from peft import PeftModel

    out, tools = tmp_path / "adapter", tmp_path / "tools.py"
    tools.write_text(TOOL_FILE.format(examples='(("What is twice 21?", "21"),)'))
    options = ("--out", out, "--model", tiny, "--tools", tools, "--minutes")
    assert (done := teach(*options, 1e-5)).returncode == 0, done.stderr
    first, weights = json.loads((out / "teaching.json").read_text()), (out / WEIGHTS).read_bytes()
    assert teach(*options, (first["seconds"] + 0.001) / 60 * 1.0001).returncode == 0
    second = json.loads((out / "teaching.json").read_text())
    assert second["losses"][:1] == first["losses"] and len(second["losses"]) == 2
    assert (out / WEIGHTS).read_bytes() != weights and (out / "loss.png").exists()
    assert "Action: double[" in (out / "lessons.jsonl").read_text()
    assert read_adapter(out).tools == ("double",)

    monkeypatch.setattr(linear, "EXACT", True)
    model = Idefics3ForConditionalGeneration.from_pretrained(tiny, dtype=torch.float32)
    reader, student = Reader(Idefics3Processor.from_pretrained(tiny), model, tmp_path), Student(model)
    adapted = PeftModel.from_pretrained(model, out)
    for name, weight in adapted.named_parameters():
        if "lora_" in name:
            weight.data.normal_(std=0.3)  # two steps would change too little to tell
    student.take({n.replace(".default", ""): w for n, w in adapted.named_parameters() if "lora_" in n})
    groups = [[reader.script(*talk, None) for talk in [*one.conversations()][2:]] for one in lessons[:2]]
    expected = 0.0
    for script in (script for group in groups for script in group):
        tokens = torch.tensor([script.tokens])
        labels = tokens.masked_fill(~torch.tensor([script.taught]), -100)
        expected += adapted(input_ids=tokens, labels=labels).loss.item() * sum(script.taught)
    found = learn(student, Tree(groups), {"act": 1, "react": 1})
    assert sum(found.values()) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ("()", [], "without examples"),
        ('(("Twice a half?", "0.5"),)', [], "refuses its own example '0.5': Give a whole number."),
        ("()", ["--minutes", "nan"], "--minutes must be"),
        ("()", ["--minutes", "0"], "--minutes must be"),
    ],
)
def test_what_cannot_be_taught_is_refused_first(tmp_path, capsys, examples, options, message):
    (tmp_path / "tools.py").write_text(TOOL_FILE.format(examples=examples))
    assert (
        run(["teach", "--out", str(tmp_path / "out"), "--tools", str(tmp_path / "tools.py"), *options]) == 2
    )
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_the_shipped_adapter_is_small_and_made_for_the_default_model():
    assert read_adapter(SHIPPED).base == LAST_RESORT
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 20e6
