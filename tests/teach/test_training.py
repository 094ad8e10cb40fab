"""The trainer, on a tiny model with SmolVLM's own processor."""

import json
import signal
import subprocess
import sys
from copy import deepcopy

import pytest
import torch
from PIL import Image
from transformers import AutoConfig, Idefics3ForConditionalGeneration, Idefics3Processor

from agent.backends.adapter import SHIPPED, WEIGHTS, read_adapter
from agent.backends.defaults import LAST_RESORT
from agent.backends.download import fetch
from teach.drills import Conversation, Drill, read_drills, write_drills
from teach.training import linear, student
from teach.training.packing import Pack
from teach.training.reader import Reader
from teach.training.record import Teaching
from tools.errors import InputError
from ui.cli.commands import run

INDEX = "Rows: " + ", ".join(f"row {number}" for number in range(20))
TOOL_FILE = """from tools.tool import Result, Tool, ToolError
def double(argument, context):
    if not argument.isdigit():
        raise ToolError("Give a whole number.")
    return Result(str(2 * int(argument)))
TOOL = Tool("double", ("number",), "Doubles.", double, "calculated", examples={examples})
"""
TRAIN = """import sys
from pathlib import Path
from teach.training.plan import Plan
from teach.training.run import train
out, model, drills = map(Path, sys.argv[1:4])
plan = Plan(out, float(sys.argv[4]) / 60, 0, "tiny", model, drills)
train(plan, lambda record: print(record.steps, flush=True))
"""


def drill(first=0, pictures=()):
    conversations = []
    for number in range(first, first + 4):
        turns = [f"{INDEX}\nWhat is row {number}?", f"Action: row[{number}]", "Observation: 7", "Answer: 7"]
        learnt = ["" if number == 1 else turns[1], "7"]
        paradigm = "act" if number % 2 else "react"
        conversations.append(Conversation(paradigm=paradigm, kind="row", turns=turns, learnt=learnt))
    return Drill(pictures=list(pictures), conversations=conversations)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder, config = tmp_path_factory.mktemp("tiny"), AutoConfig.from_pretrained(fetch(LAST_RESORT))
    size = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
    config.text_config.update(size | {"num_hidden_layers": 3, "num_key_value_heads": 2, "head_dim": 16})
    config.vision_config.update(size | {"num_hidden_layers": 1})
    torch.manual_seed(0)
    Idefics3ForConditionalGeneration(config).save_pretrained(folder)
    Idefics3Processor.from_pretrained(fetch(LAST_RESORT)).save_pretrained(folder)
    Image.new("RGB", (300, 100), "teal").save(folder / "page.png")
    return folder


def test_drills_are_read_as_they_were_written(tmp_path):
    drills = [drill(), drill(4, ["page.png"])]
    write_drills(tmp_path / "drills.jsonl", drills)
    assert [*read_drills(tmp_path / "drills.jsonl")] == drills


@pytest.mark.parametrize(
    ("turns", "learnt", "message"),
    [
        (["a"], ["a"], "must end on"),
        (["a", "b"], ["c"], "the end of its turn"),
        (["a", "b"], [""], "nothing"),
    ],
)
def test_a_drill_that_cannot_be_learnt_is_refused_by_its_line(tmp_path, turns, learnt, message):
    bad = {"conversations": [{"paradigm": "act", "kind": "row", "turns": turns, "learnt": learnt}]}
    (tmp_path / "drills.jsonl").write_text(f"{drill().model_dump_json()}\n{json.dumps(bad)}\n")
    with pytest.raises(InputError, match=f"Line 2 .*{message}"):
        [*read_drills(tmp_path / "drills.jsonl")]


def test_the_record_stays_small_and_loses_no_question():
    record, paradigms = Teaching(model="tiny", seed=0), "direct cot act react plan reflect retry"
    for paradigm in paradigms.split() * 14_500:
        record.note(paradigm, 1.2345)
    assert len(record.model_dump_json()) < 30_000
    assert sum(stretch.counts.get("act", 0) for stretch in record.losses) == record.paradigms["act"] == 14_500


def test_what_is_well_known_is_mostly_skipped_and_counts_in_full_on_average():
    torch.manual_seed(0)
    losses, owners = torch.tensor([0.001, 2, 0.1, 0.15]), torch.tensor([0, 0, 0, 1])
    scales = torch.stack([student._chances(losses, owners) for _ in range(3000)])
    assert scales.mean(0).tolist() == pytest.approx([1] * 4, abs=0.1)
    assert (scales > 0).float().mean(0).tolist() == pytest.approx([1, 1, 0.2, 0.3], abs=0.03)


@pytest.mark.model
@pytest.mark.parametrize(("exact", "pictures"), [(True, []), (True, ["page.png"]), (False, [])])
def test_the_loss_and_gradient_are_those_that_peft_finds(tiny, tmp_path, monkeypatch, exact, pictures):
    from peft import LoraConfig, get_peft_model

    monkeypatch.setattr(linear, "EXACT", exact)
    monkeypatch.setattr(student, "FIRST_LAYER", 1)
    monkeypatch.setattr(student, "SHORTLIST", 10**6)  # random weights favour no token
    model = Idefics3ForConditionalGeneration.from_pretrained(tiny, dtype=torch.float32)
    reader = Reader(Idefics3Processor.from_pretrained(tiny), model, tiny, tmp_path)
    learner, modules = student.Student(model), r"model\.text_model\.layers\.[12]\..*_proj"
    adapted = get_peft_model(deepcopy(model), LoraConfig(r=16, lora_alpha=16, target_modules=modules))
    theirs = {name.replace(".default", ""): w for name, w in adapted.named_parameters() if "lora_" in name}
    torch.manual_seed(0)
    factors = learner.factors(learner.first_weights({n: w.data.normal_(std=0.1) for n, w in theirs.items()}))

    (scripts, features), pulls, expected = reader.read(drill(0, pictures)), [1.0, 0.0, 0.5, 2.0], []
    for script, pull in zip(scripts, pulls, strict=True):
        tokens = torch.tensor([script.tokens])
        labels = tokens.masked_fill(~torch.tensor([script.taught]), -100)
        embedded = model.get_input_embeddings()(tokens).detach()
        if pictures:
            embedded[tokens == model.config.image_token_id] = features
        loss = adapted(inputs_embeds=embedded, labels=labels).loss * sum(script.taught)
        (pull * loss).backward()
        expected.append(loss.item())
    losses, gradient = learner.learn(Pack(scripts), features, factors, pulls)
    assert losses == pytest.approx(expected, rel=1e-5 if exact else 1e-2)
    for name, found in learner.named(gradient).items():
        assert (found - theirs[name].grad).norm() < (1e-3 if exact else 0.1) * found.norm(), name


@pytest.mark.model
def test_teaching_stops_resumes_cools_and_goes_on_from_before_the_cool_down(tiny, tmp_path):
    out, drills = tmp_path / "adapter", tmp_path / "drills.jsonl"
    write_drills(drills, [drill(), drill(4, [str(tiny / "page.png")]), drill(8)])

    def begin(seconds):
        """In a process of its own: teaching changes torch's threads and the allocator."""
        command = [sys.executable, "-c", TRAIN, *map(str, (out, tiny, drills, seconds))]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    def record(folder=out):
        return Teaching.model_validate_json((folder / "teaching.json").read_text())

    with begin(100) as process:
        next(line for line in process.stdout if int(line) >= 2)
        process.send_signal(signal.SIGTERM)
        process.communicate()
    stopped, weights = record(), (out / WEIGHTS).read_bytes()
    assert stopped.steps >= 2 and stopped.drills_taken > 3 and not (out / "cooled").exists()

    with begin(stopped.seconds + 3) as process:
        assert int(process.communicate()[0].split()[0]) == stopped.steps
    cooled, steady = record(), torch.load(out / "checkpoint.pt")["record"]
    assert cooled == record(out / "cooled") and cooled.steps > steady["steps"] >= stopped.steps
    assert weights != (out / WEIGHTS).read_bytes() == (out / "cooled" / WEIGHTS).read_bytes()
    assert read_adapter(out).config.base_model_name_or_path == "tiny" and (out / "loss.png").exists()

    write_drills(drills, [drill(20)])
    with begin(cooled.seconds + 1) as process:
        assert int(process.communicate()[0].split()[0]) == steady["steps"]
    assert 4 * record().drills_taken == record().questions - steady["questions"] > 0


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
    assert read_adapter(SHIPPED).config.base_model_name_or_path == LAST_RESORT
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 20e6
