import pytest
from PIL import Image

from agent.evidence import label
from agent.run import Step, Trace
from tools.page.box import Box
from tools.page.content import IMPOSSIBLE, PLOTTED, Cell, Correction, Page
from tools.tool import Context
from tools.toolbox import get_tool

PAGE = Page(
    cells=[
        Cell(label="SpO2", column="08:00", text="96", box=Box(0.1, 0.1, 0.2, 0.2)),
        Cell(label="SpO2", column="09:00", text="197", box=Box(0.3, 0.1, 0.4, 0.2), doubt=IMPOSSIBLE),
        Cell(label="Temp", column="08:00", text="", box=Box(0.1, 0.3, 0.2, 0.4), doubt=PLOTTED),
    ]
)
PICTURE = Image.effect_noise((200, 200), 100).convert("RGB")


def doubts(answer, *actions, page=PAGE):
    context = Context(image=PICTURE, read_page=lambda: page, look=lambda picture, prompt: "37.5")
    steps = []
    for action in actions:
        tool, _, argument = action[:-1].partition("[")
        result = get_tool(tool)(argument, context)
        kept = {
            name: getattr(result, name) for name in ("value", "regions", "cells", "answers", "seen_by_model")
        }
        steps.append(Step(tool=tool, argument=argument, observation=result.text, **kept))
    trace = Trace(answer=answer, steps=[*steps, Step(tool="finish", argument=answer)])
    label(trace, "What does it show?", page)
    return [flag.message for flag in trace.flags if flag.kind == "in_doubt"]


@pytest.mark.parametrize(
    ("answer", "actions"),
    [
        ("197", ["crop[SpO2 at 09:00]"]),
        ("197", []),
        ("101", ["crop[SpO2 at 08:00]", "crop[SpO2 at 09:00]", "calc[197 - 96]"]),
    ],
    ids=["cropped", "without tools", "through a sum"],
)
def test_a_doubted_cell_puts_the_answer_in_doubt(answer, actions):
    assert doubts(answer, *actions) == [f"{answer} rests on SpO2 at 09:00, which is in doubt. {IMPOSSIBLE}"]


def test_a_doubted_cell_that_the_answer_does_not_use_raises_nothing():
    assert doubts("96", "crop[SpO2 at 09:00]", "crop[SpO2 at 08:00]") == []


def test_a_correction_ends_the_doubt():
    page = PAGE.corrected([Correction(box=PAGE.cells[1].box, text="97")])
    assert doubts("97", "crop[SpO2 at 09:00]", page=page) == []


def test_the_models_own_look_is_in_doubt():
    assert doubts("37.5", "crop[Temp at 08:00]") == [
        f"37.5 rests on Temp at 08:00, which is in doubt. {PLOTTED}"
    ]
    [message] = doubts("75", "crop[bottom right]", "calc[37.5 * 2]")
    assert message.startswith("75 rests on the model's own look")
