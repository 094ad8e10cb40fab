"""search: the opening of an article. With no library, the only tool that sends the model's words anywhere."""

from tools.page.lookup.identifiers import identifier_in
from tools.text import well_formed
from tools.tool import Context, Result, Tool, ToolError
from tools.wiki.reading import MEMORY_KEY, Article, sentences_of, shortened

SWITCHED_OFF = "Search is unavailable with your own page. Turn on the Wikipedia switch, or add --wikipedia."
_LONGEST_QUERY = 200  # characters
_OPENING = 600  # characters, in whole sentences


def search(argument: str, context: Context) -> Result:
    context.memory.pop(MEMORY_KEY, None)  # a lookup after a miss must not read the article before it
    query = " ".join(well_formed(argument).split())
    if not 0 < len(query) <= _LONGEST_QUERY:
        raise ToolError("search needs the name of an article. Write like search[Marie Curie].")
    article = _from_wikipedia(query, context) if context.library is None else context.library.find(query)
    context.memory[MEMORY_KEY] = article

    sentences = [shortened(sentence) for sentence in sentences_of(article.introduction)]
    shown = sentences[:1]
    while len(shown) < len(sentences) and len(" ".join(sentences[: len(shown) + 1])) <= _OPENING:
        shown.append(sentences[len(shown)])
    opening = " ".join(shown) or "The article has no text."
    mark = " […] lookup[keyword] reads more." if len(shown) < len(article.sentences or sentences) else ""
    source = f" ({article.link})" if article.link and not context.terse else ""
    return Result(
        f"{article.title}: {opening}{mark}{source}", answers=shown, link=article.link, article=article.title
    )


def _from_wikipedia(query: str, context: Context) -> Article:
    from tools.wiki.articles import find_article  # the HTTP stack loads on first use

    if not context.may_send():
        raise ToolError(SWITCHED_OFF)
    page = context.image is not None and (context.whole_case or context.read_page())
    if context.hidden.are_in(query) or (page and identifier_in(query, page)):
        raise ToolError("Not sent: the query holds an identifier from the page. Search a general term.")
    return find_article(query, context.wiki_url)


TOOL = Tool(
    name="search",
    parameters=("query",),
    doc="Gives the opening of the Wikipedia article with that title, such as search[Marie Curie].",
    run=search,
    source="search",
    needs="network",
)
