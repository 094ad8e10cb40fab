"""Invented pages are well formed, varied, and the same for the same seed."""

from random import Random

import pytest

from teach.pages import KINDS, Specimen, absent_name, any_drug, invent, overleaf


def specimens(kind: str, count: int = 60) -> list[Specimen]:
    return [invent(kind, Random(seed)) for seed in range(count)]


@pytest.mark.parametrize("kind", KINDS)
def test_every_cell_has_a_place_and_a_name_of_its_own(kind):
    for specimen in specimens(kind):
        cells = specimen.page.cells
        assert len({cell.box for cell in cells}) == len({cell.name for cell in cells}) == len(cells)
        assert all(0 <= edge <= 1 for cell in cells for edge in cell.box)
        assert not any(mark in cell.label + cell.text + cell.unit for cell in cells for mark in "[]{}|")


@pytest.mark.parametrize("kind", KINDS)
def test_topics_are_on_the_page_and_an_absent_name_is_not(kind):
    for seed, specimen in enumerate(specimens(kind)):
        assert specimen.topics
        assert all(any(cell.text for cell in specimen.page.row(topic.label)) for topic in specimen.topics)
        names = {name.lower() for topic in specimen.topics for name in topic.names}
        assert "" not in names
        assert absent_name(specimen, Random(seed)).lower() not in names


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_gives_one_page_and_one_picture(kind):
    first, second = invent(kind, Random(1)), invent(kind, Random(1))
    assert (first.page, first.topics) == (second.page, second.topics)
    picture = first.draw()
    assert picture == second.draw()
    for cell in first.page.cells:
        darkest, _ = picture.crop(cell.box.pixels(picture.size)).convert("L").getextrema()
        assert (darkest < 150) == bool(cell.text)


@pytest.mark.parametrize(("kind", "fewest", "most"), [("flowsheet", 7, 14), ("ward", 3, 8), ("lab", 6, 12)])
def test_pages_stay_modest(kind, fewest, most):
    for specimen in specimens(kind, 200):
        assert fewest <= sum(topic.role not in ("field", "amount") for topic in specimen.topics) <= most


def test_a_receipt_adds_up():
    for specimen in specimens("receipt"):
        prices = {topic: specimen.page.row(topic.label)[-1].text for topic in specimen.topics}
        goods = sum(float(price) for topic, price in prices.items() if topic.role == "item")
        first_sum = next(price for topic, price in prices.items() if {"subtotal", "total"} & set(topic.names))
        assert goods == pytest.approx(float(first_sum))


def test_overleaf_shares_out_the_times_and_keeps_the_fields():
    for specimen in specimens("ward"):
        earlier, later = overleaf(specimen, Random(0))
        for cell in specimen.page.cells:
            assert (cell in earlier.cells) + (cell in later.cells) == (1 if ":" in cell.column else 2)


def test_what_cannot_be_made_is_refused_by_name():
    with pytest.raises(ValueError, match="'menu'"):
        invent("menu", Random(0))
    with pytest.raises(ValueError, match="receipt page has too few times"):
        overleaf(invent("receipt", Random(0)), Random(0))


def test_labels_and_drugs_are_many():
    assert len({label for kind in KINDS for one in specimens(kind) for label in one.page.labels}) > 700
    assert len({any_drug(Random(seed)).lower() for seed in range(600)}) > 120
