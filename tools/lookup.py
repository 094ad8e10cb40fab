"""lookup: the next sentence that holds a keyword, in the article last found. The keyword is never sent."""

import re

from tools.tool import Context, Result, Tool, ToolError
from tools.wiki.reading import MEMORY_KEY, Article, sentences_of, shortened

_LONGEST_KEYWORD = 100  # characters


def lookup(argument: str, context: Context) -> Result:
    article = context.memory.get(MEMORY_KEY)
    keyword = " ".join(argument.lower().split())
    if not isinstance(article, Article):
        raise ToolError("No article is open. Use search[title] first.")
    if not 0 < len(keyword) <= _LONGEST_KEYWORD:
        raise ToolError("lookup needs a keyword. Write like lookup[born].")
    if article.sentences is None:
        from tools.wiki.articles import whole_text  # the HTTP stack loads on first use

        article.sentences = sentences_of(whole_text(article.title, context.wiki_url))

    matches = _matches(keyword, article.sentences)
    shown = article.shown.get(keyword, 0)
    if shown >= len(matches):
        which = "No more sentences hold" if matches else "No sentence holds"
        raise ToolError(f"{which} '{keyword}' in {article.title}. Try another keyword.")
    article.shown[keyword] = shown + 1
    sentence = shortened(matches[shown].string, around=matches[shown].start())
    text = f"{article.title}, match {shown + 1} of {len(matches)}: {sentence}"
    return Result(text, answers=[sentence], link=article.link, article=article.title)


def _matches(keyword: str, sentences: list[str]) -> list[re.Match[str]]:
    """Where a word begins with the keyword; failing that, anywhere, for scripts without spaces."""
    for pattern in (rf"(?<!\w){re.escape(keyword)}", re.escape(keyword)):
        if found := [match for sentence in sentences if (match := re.search(pattern, sentence, re.I))]:
            return found
    return []


TOOL = Tool(
    name="lookup",
    parameters=("keyword",),
    doc="Gives the next sentence with a keyword in the article last searched, such as lookup[born].",
    run=lookup,
    source="search",
    needs="network",
)
