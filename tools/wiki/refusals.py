"""What a search says when no one article has that title."""

from tools.tool import ToolError

MOST_CANDIDATES = 5


def no_such_title(query: str, similar: list[str]) -> ToolError:
    return ToolError(f"No article is titled '{query}'. {_offer(similar) or 'Try a shorter name.'}")


def ambiguous(query: str, meanings: list[str]) -> ToolError:
    return ToolError(f"'{query}' is ambiguous. {_offer(meanings) or 'Try a fuller name.'}")


def _offer(titles: list[str]) -> str:
    titles = list(dict.fromkeys(" ".join(title.split())[:255] for title in titles if title.strip()))
    more = len(titles) - MOST_CANDIDATES
    listed = "; ".join(titles[:MOST_CANDIDATES]) + (f" [and {more} more]" if more > 0 else "")
    return listed and f"Search one of: {listed}."
