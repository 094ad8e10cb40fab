"""Scores `crop` on pages that others drew.

`public.jsonl` says where each page is published, its name in the folder, and its model-labelled values.
"""

import json
import re
from collections import Counter
from pathlib import Path

from evals.reader.cropping import crop_on
from tools.page.upload import open_picture
from tools.tool import Result

LABELS = Path(__file__).with_name("public.jsonl")


def verdict(value: str, result: Result) -> str:
    """Right is with no doubt, and from a cell that starts with the value."""
    if result.doubt or not (result.ok or result.answers):
        return "doubted"
    cells = [cell for cell in result.cells if cell.text]
    given = f"{cells[0].text} {cells[0].unit}" if cells else "".join(result.answers[:1])
    wanted = r"\s?".join(map(re.escape, value.replace(" ", "")))
    is_one = len({cell.label for cell in cells}) < 2
    return "right" if is_one and re.match(rf"(?i){wanted}(?![.,/]?\d)", given.replace("–", "-")) else "wrong"


def score(folder: Path, unseen: bool) -> None:
    """Asks `crop` for each value, with no model, and prints every miss."""
    pages = [json.loads(line) for line in LABELS.read_text(encoding="utf-8").splitlines()]
    tally: Counter[str] = Counter()
    for page in (page for page in pages if page["unseen"] == unseen):
        if not (folder / page["file"]).is_file():
            print(f"{page['file']} is missing. It is {page['path']} in {page['repository']} on GitHub.")
            continue
        image = open_picture(folder / page["file"])
        crop = crop_on(image)
        for request, value in page["values"].items():
            result = crop(request)
            tally[found := verdict(value, result)] += 1
            if found != "right":
                print(f"{page['file']} crop[{request}] is {value}; {found}: {result.text[:150]}")
    print(
        f"{tally.total()} calls: {tally['right']} right, {tally['doubted']} doubted, {tally['wrong']} wrong"
    )
