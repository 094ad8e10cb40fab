"""A ward's own names for labels, from a file."""

import json
from random import Random

import pytest
from PIL import Image

from sample_images import FOLDER
from teach.pages.typed import typed
from tools.errors import InputError
from tools.page.lookup.aliases import MAX_BYTES, aliased, aliases_in, load_aliases
from tools.tool import Context
from tools.toolbox import get_tool

NAMES = [["Squeeze", "noradrenaline"], ["Ticker", "heart rate"]]
CHART = """
Time              06:00    09:00
Ticker            88       135
RR                18       26
Squeeze (ml/h)    4        9
"""


def call(tool, argument, names):
    page = aliased(typed(CHART), names)
    return get_tool(tool)(argument, Context(image=Image.new("RGB", (400, 400)), read_page=lambda: page))


@pytest.mark.parametrize(
    ("tool", "argument", "value"),
    [("crop", "norepinephrine rate at 09:00", 9), ("crop", "pulse at 06:00", 88), ("news2", "09:00", 6)],
)
def test_an_alias_reaches_every_name_of_what_it_means(tool, argument, value):
    assert call(tool, argument, NAMES).value == value
    assert call(tool, argument, []).value is None


@pytest.mark.parametrize(
    "text",
    [
        "Squeeze,noradrenaline\nTicker,heart rate",
        "\ufeffSqueeze;noradrenaline\r\n;\r\nTicker;heart rate\r\n",
        "Our ward's words\n\nPrinted\tMeaning\tNotes\nSqueeze\tnoradrenaline\told\nTicker\theart rate\t",
        "Alias,Name,Notes\nSqueeze,noradrenaline,old\nTicker,heart rate,slang",
        "Abbrev,Meaning,Notes\nSqueeze,noradrenaline,old\nTicker,heart rate,slang",
        "What we write,Stands for,Comments\nSqueeze,noradrenaline,old\nTicker,heart rate,slang",
        '# ours\n"Squeeze", noradrenaline ,\nTicker,"heart  rate"',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_as_people_save_it(tmp_path, text, encoding):
    (path := tmp_path / "names.csv").write_bytes(
        (text if encoding == "utf-8" else text.lstrip("\ufeff")).encode(encoding)
    )
    assert load_aliases(path) == NAMES


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no aliases"),
        (b"a,b\nlonely\nc,d", "line 2 has only 'lonely'"),
        ("é,b".encode("latin-1"), "not UTF-8"),
        (b"a,b\n" * MAX_BYTES, "over 200 kB"),
    ],
    ids=["empty", "one name", "latin-1", "large"],
)
def test_a_bad_file_names_its_fault(tmp_path, data, cause):
    (path := tmp_path / "names.csv").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        load_aliases(path)


def test_any_text_gives_rows_of_two_names_or_a_message():
    rng, usable = Random(0), 0
    for _ in range(500):
        try:
            rows = aliases_in("".join(rng.choices(["HR", "é", ",", ";", "\t", "\n", '"', "#", " "], k=14)))
        except InputError:
            continue
        usable += 1
        assert all(len(row) > 1 and all(row) for row in rows)
    assert usable > 20


def test_the_command_line_takes_the_file(tmp_path, capsys):
    from ui.cli.commands import app

    (path := tmp_path / "names.csv").write_text("ticker,heart rate")
    arguments = ["crop", "ticker at 12:00", "--image", str(FOLDER / "icu_sheet.png"), "--aliases", str(path)]
    app(["tool", *arguments, "--json"], standalone_mode=False)
    assert json.loads(capsys.readouterr().out)["value"] == 91


def test_an_alias_outweighs_a_built_in_meaning():
    page = aliased(typed(CHART.replace("Squeeze (ml/h)", "NA            ")), [["NA", "noradrenaline"]])
    context = Context(image=Image.new("RGB", (400, 400)), read_page=lambda: page)
    assert get_tool("crop")("noradrenaline rate at 09:00", context).value == 9
    assert get_tool("crop")("sodium at 09:00", context).value is None
