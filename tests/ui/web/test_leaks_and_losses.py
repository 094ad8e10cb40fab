"""The ways in which a name could get out, work could be lost, or the page could say what is not so."""

import pytest

from agent import branch, collect, compare
from agent.backends.protocol import BackendError
from agent.case import Case
from agent.settings import Settings
from agent.thread import turns_of
from tests.two_pages import sheet
from tests.ui.web.ward import SHEETS, Ward, picture, shows_name
from tools.page.together import TWO_PATIENTS, is_one_patient
from ui.classroom.what_if import what_ifs
from ui.web import history

ROUTES = {
    "suggested": {"action": "mask_suggested"},
    "drawn": {"action": "mask", "page": 1, "box": SHEETS["labelled"].lines[0].box},
    "typed": {"action": "mask_words", "text": "maria da silva"},
}
LATER = {
    "nothing": lambda ward: None,
    "save and open": lambda ward: (ward.ask("One?"), ward.send("open_run", ward.file().encode())),
    "its page is removed": lambda ward: ward.send("remove_image", page=1),
    "every page is removed": lambda ward: [ward.send("remove_image") for _ in range(2)],
}


@pytest.fixture
def ward(monkeypatch):
    ward = Ward(monkeypatch)
    ward.upload("labelled", "clean")
    return ward


def questions(ward):
    return [turn.question for turn in turns_of(ward.saved())]


def observations(run):
    return [step.observation for step in run.traces["react"].steps]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("later", LATER)
def test_a_masked_name_gets_nowhere(ward, route, later):
    ward.send(**ROUTES[route])
    LATER[later](ward)
    assert not shows_name(str(ward.send("add_pages", picture("bare"))))
    ward.ask("did maria da silva sleep?")
    ward.what_if("SILVA is awake.")
    ward.lesson("add")
    ward.lesson("notes", text="Maria's chart")
    assert questions(ward)[-1] == "did [masked] sleep?" and not ward.model_saw_name()
    lessons = (ward.lesson(kind)["file"]["text"] for kind in ("save", "export"))
    assert not any(map(shows_name, (ward.file(), ward.file("export"), *lessons)))


def test_a_saved_run_remembers_its_masks_for_a_program_too(ward, tmp_path):
    ward.send("mask_suggested")
    ward.ask("One?")
    (path := tmp_path / "bare.png").write_bytes(picture("bare"))
    saved, options = ward.saved(), {"backend": ward.model, "settings": Settings(offline=True)}
    run = collect(compare("And Silva?", Case.of(saved).opening([path]), after=saved, **options))
    edited = collect(branch(run, "react", 1, observation="Name = Maria", **options))
    assert not shows_name(run.model_dump_json() + edited.model_dump_json()) and not ward.model_saw_name()


def test_words_that_were_not_read_are_still_kept_out_of_questions(ward):
    assert "not read on any page" in ward.send("mask_words", text="Okafor")["notice"]
    ward.ask("Is okafor well?")
    assert questions(ward) == ["Is [masked] well?"]


def test_no_search_leaves_with_ones_own_page_until_the_switch_is_turned_on_for_it(ward):
    ward.ask("One?")
    assert observations(ward.saved())[1].startswith("Search is unavailable") and not ward.searched
    assert "Wikipedia switch" in observations(ward.saved())[1]
    assert ward.send("wikipedia", number=1)["view"]["wikipedia"]
    ward.ask("Two?")
    assert ward.searched == ["sepsis"] * 2
    assert not ward.send("add_pages", picture("bare"))["view"]["wikipedia"]
    assert ward.send("example", text="icu-bmi")["view"]["wikipedia"]
    assert ward.send("new_case")["view"]["wikipedia"]


@pytest.mark.parametrize(
    ("settings", "found"), [({}, False), ({"wikipedia": True}, True), ({"library": "examples"}, True)]
)
def test_a_program_is_held_to_the_same_default(ward, settings, found):
    ward.steps = ["search[Finland]"]
    run = collect(compare("Why?", ward.visitor.work.case, backend=ward.model, settings=Settings(**settings)))
    assert run.traces["react"].steps[0].error is not found


def test_a_search_for_masked_words_is_not_sent(ward):
    ward.send("mask_suggested")
    ward.send("wikipedia", number=1)
    ward.steps = ["search[maria silva]"]
    ward.ask("One?")
    assert observations(ward.saved())[0].startswith("Not sent") and not ward.searched


def server_down():
    raise BackendError("The server is down.")


@pytest.mark.parametrize("how", ["stop", "reload", "server"])
def test_asking_again_in_vain_leaves_the_good_answers(ward, how):
    ward.ask("One?")
    good = ward.saved()
    faults = {"stop": lambda: ward.send("stop"), "reload": lambda: ward.send("arrive"), "server": server_down}
    ward.model.interrupt = faults[how]
    assert "earlier answers" in ward.ask(again=True)["notice"] and ward.saved() == good
    ward.send("redo")
    assert ward.saved().traces["direct"].outcome == ("error" if how == "server" else "cancelled")


def test_a_question_with_follow_up_off_sets_the_first_aside(ward):
    ward.ask("One?")
    ward.ask("Two?", follows=False)
    assert "Back to “One?”" in ward.send("view")["view"]["parts"]["history"]
    ward.send("undo")
    assert questions(ward) == ["One?"]


@pytest.mark.parametrize("action", ["rotate", "remove_image"])
def test_a_mask_hides_the_thread_that_was_set_aside_until_it_is_undone(ward, action):
    ward.ask("One?")
    ward.send(action, page=2)
    assert "Back to" not in ward.send(**ROUTES["drawn"])["view"]["parts"]["history"]
    ward.send("undo")
    ward.send("bring_back")
    assert questions(ward) == ["One?"]


def test_a_discarded_what_if_comes_back(ward):
    ward.ask("One?")
    ward.what_if("Or not.")
    ward.send("discard_branch")
    ward.send("undo")
    assert len(ward.saved().branches) == 1


def test_the_history_is_bounded_by_steps_and_by_weight(ward, monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 5)
    for _ in range(6):
        ward.send("rotate")
    assert len(ward.visitor.history.done) == 5
    monkeypatch.setattr(history, "MOST_BYTES", 0)
    ward.send("rotate")
    assert len(ward.visitor.history.done) == history.FEWEST_STEPS


@pytest.mark.parametrize("turn", [0, 1])
def test_a_what_if_uses_a_correction_made_since(ward, turn):
    ward.steps = ["crop[Weight]"]
    ward.ask("One?")
    ward.ask("Two?")
    ward.send("correct", page=1, number=2, text="29")
    ward.send("show", number=turn)
    ward.steps = ["crop[Weight]"] * 2  # a model with no grammar is given the thought as a turn
    ward.what_if("Look again.")
    asked = turns_of(ward.saved())[turn]
    assert "92" in observations(asked)[0] and "29" in observations(asked.branches[0])[0]


def test_a_step_that_is_edited_twice_says_who_wrote_each_part_and_what_it_was(ward):
    ward.steps = ["crop[Weight]"]
    ward.ask("One?")
    ward.steps = ["calc[6 * 7]"] * 2
    ward.what_if("Multiply.")
    ward.what_if("= 43", "observation", in_branch=True)
    changes = what_ifs(ward.saved())[-1].changes
    assert [(change.kind, change.text) for change in changes] == [
        ("thought", "Multiply."),
        ("observation", "= 43"),
    ]
    assert changes[0].was == "Hm." and "42" in changes[1].was
    ward.lesson("add")
    assert ward.lesson("print")["file"]["text"].count("<i>✎ Multiply.</i>") == 2


def test_a_fresh_what_if_is_not_headed_as_a_recording(ward):
    assert "Recorded run" in ward.send("example", text="bmi-class")["view"]["parts"]["heading"]
    ward.what_if("Or not.")
    assert "Recorded run" not in ward.send("view")["view"]["parts"]["heading"]
    assert "Recorded run" in ward.send("show")["view"]["parts"]["heading"]


@pytest.mark.parametrize("masked", [False, True])
def test_pages_of_two_patients_are_warned_of_and_flagged(ward, masked):
    assert TWO_PATIENTS not in ward.send("view")["view"]["parts"]["image_tools"]
    ward.upload("labelled", "stranger")
    if masked:
        ward.send("mask_suggested")
    ward.ask("What is her potassium?")
    assert all(TWO_PATIENTS in [flag.message for flag in one.flags] for one in ward.saved().traces.values())
    assert TWO_PATIENTS in ward.send("open_run", ward.file().encode())["view"]["parts"]["image_tools"]


@pytest.mark.parametrize(
    ("other", "same"),
    [("OKONKWO, Mary", True), ("Mrs M Okonkwo", True), ("MaryOkonkwa", True), ("Mark Okonkwo", False)],
)
def test_one_name_in_another_form_is_one_patient(other, same):
    assert is_one_patient(sheet("", {}, Name=name) for name in ("Mary Okonkwo", other)) is same
