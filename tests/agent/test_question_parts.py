import pytest

from agent.questions.parts import split_question


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        (
            "What is the BMI? Which way is the pulse going?",
            ["What is the BMI?", "Which way is the pulse going?"],
        ),
        (
            "Give the pulse and temperature at 02:00.",
            ["Give the pulse at 02:00.", "Give the temperature at 02:00."],
        ),
        (
            "Is the pulse rising, and what was its peak?",
            ["Is the pulse rising", "What was the pulse's peak?"],
        ),
        ("Give the highest and lowest pulse.", ["Give the highest pulse.", "Give the lowest pulse."]),
        ("What is (a) the pulse and (b) the BMI?", ["What is the pulse", "What is the BMI?"]),
        (
            "What is 2+2? A bag holds 840 mL. What is half?",
            ["What is 2+2?", "A bag holds 840 mL. What is half?"],
        ),
        ("(a) pulse at 02:00 (b) the BMI", ["Pulse at 02:00", "The BMI"]),
    ],
)
def test_a_many_part_question_is_split(question, parts):
    assert split_question(question) == parts


@pytest.mark.parametrize(
    "question",
    [
        "How did the pulse change between 22:00 and 06:00?",
        "Work out the BMI from the height and weight.",
        "What is the BMI? Use the height and the weight.",
        "Is the pulse rising, falling or stable?",
        "What is the difference between the highest and lowest pulse?",
        "What is the date? Give it as printed, without the time.",
        "What is (3 + 4) * (5 - 2)?",
        "What was the temperature (see note 2) at 02:00?",
        "A patient weighs 92 kg and is 178 cm tall. What is the BMI?",
        "Weight 92 kg, height 178 cm. What is the BMI?",
        "His heart rate is 110. His systolic pressure is 100. What is the shock index?",
        "When the night staff came at 22:00, what was the pulse?",
        "Taking the systolic and diastolic at 02:00, work out the MAP.",
        "Work out the MAP at 02:00 from the systolic and the diastolic.",
        "At 2 a.m., what was the pulse?",
        "Give the MAP (a third systolic, two thirds diastolic).",
    ],
)
def test_one_question_stays_whole(question):
    assert split_question(question) == [question]
