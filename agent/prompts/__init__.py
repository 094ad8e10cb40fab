"""The text that the model is given. A tool keeps its own description, and its question about a crop."""

CROP_SHOWN = "The crop, enlarged."
GO_ON = "Go on from that thought. Write only what follows it."
PAGE_TEXT = "The text on the page:\n{}\n"
TOOLS_IN_WORDS = (
    'You may call one of these functions, as <tool_call>{{"name": ..., "arguments": {{...}}}}</tool_call>:\n'
    "{}\n\n"
)
