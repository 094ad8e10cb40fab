"""Masking every suggestion on a sample sheet, whose labels stand close enough to take each other's values."""

import pytest

from agent.case import Case
from tests import ROOT
from tools.page.content import MASKED
from tools.page.lookup.identifiers import find_identifiers
from tools.page.read import read_page
from tools.page.upload import open_picture


@pytest.mark.parametrize("name", ["lab_report.png", "ward_chart.png"])
def test_masking_invents_no_value(name):
    picture = open_picture(ROOT / "sample_images" / name)
    page = read_page(picture)
    found = find_identifiers(page)
    left = (
        Case().adding([picture]).masking({1: [one.box for one in found]}).concealed(read_page).pages[0].page
    )
    changed = [(cell.label, cell.text, cell.doubt) for cell in left.cells if cell not in page.cells]
    assert changed == [(label, "", MASKED) for label in ("Name", "MRN", "DOB")]
    assert [one.text for one in found if one.text in left.model_dump_json()] == []
