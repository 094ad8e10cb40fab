"""The model's look at the whole picture, and what can be cropped from it."""

from tools.page.box import WHOLE_PICTURE
from tools.page.content import columns_of
from tools.page.lookup.telling import BRIEFLY, kind_of, listed
from tools.tool import Context, Result, Tool, ToolError

_MOST_CHARACTERS = 1000


def describe(argument: str, context: Context) -> Result:
    page = context.read_page()
    columns = columns_of(page.cells)
    kind = kind_of(columns)
    contents = [
        f"{title}: {listed(names)}." for title, names in (("Labels", page.labels), (kind, columns)) if names
    ]
    if context.look is None or context.image is None:
        if context.terse:  # in the words that an adapter learnt
            return Result(
                " ".join(["No model is loaded to look at the picture.", *contents]), ok=bool(contents)
            )
        if contents:
            return Result(" ".join([*contents, "Read their values with crop or row."]))
        if text := " / ".join(line.text for line in page.lines):
            cut = " [the rest is cut off]" * (len(text) > _MOST_CHARACTERS)
            return Result(f"The text on it: {text[:_MOST_CHARACTERS]}{cut}", regions=[WHOLE_PICTURE])
        raise ToolError("No text was read on the picture, and no model that sees is here to look at it.")
    prompt = "Describe this picture briefly."
    if argument:
        prompt += f" Attend to: {argument}."
    if context.question:
        prompt += f" Include what is needed to answer: {context.question}"
    if context.terse and context.question:
        prompt, contents = f"{context.question}\n{BRIEFLY}", []
    seen = " ".join(context.look(context.image, prompt).split())
    answers = [seen.rstrip(".")] if seen else []
    return Result(
        " ".join([seen, *contents]).strip(), regions=[WHOLE_PICTURE], answers=answers, seen_by_model=True
    )


TOOL = Tool(
    name="describe",
    parameters=(),
    doc="Describe the whole image and list its labels and times: describe[].",
    run=describe,
    source="crop",
    needs="image",
)
