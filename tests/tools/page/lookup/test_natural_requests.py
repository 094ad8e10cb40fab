import pytest

from teach.pages.typed import typed
from tests.tools.pages import use

NOTE = typed("""
Patient: Ada Quill    Weight: 70 kg    Height: 170 cm

Notes: 14:40 oxycodone 5 mg given. 18:55 heparin begun. Seen by Dr. Imrie, who asked for a scan of the
left leg before noon. 21:10 heparin stopped. Lactate rose to 4.2 in the night.
""")


@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        ("oxycodone", "Notes: 14:40 oxycodone 5 mg given."),
        ("scan", "Seen by Dr. Imrie, who asked for a scan of the left leg before noon."),
        ("heparin", "18:55 heparin begun. 21:10 heparin stopped."),
    ],
)
def test_a_word_of_a_note_gives_every_sentence_that_has_it(word, sentence):
    result = use(NOTE, f"crop[{word}]")
    assert result.text == f"The page says: {sentence}" and not result.doubt
    assert (result.regions[0] == NOTE.row("Notes")[0].box) == (word == "scan")


def test_a_sentence_that_may_hold_a_signs_value_is_in_doubt():
    assert use(NOTE, "crop[lactate]").doubt
