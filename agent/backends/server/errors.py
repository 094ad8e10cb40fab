"""A server's failure in plain words. Its own text is never quoted: it may echo the question or the key."""

import re

import openai

_CAUSES = (
    (
        r"context[ _](length|size|window)|exceed\w*[ _](the )?(available )?context|max_model_len"
        r"|too many tokens|prompt is too long|longer than the maximum",
        "has too short a context for this request. Raise its context length",
    ),
    (r"out of memory|insufficient memory", "ran out of memory"),
    (
        r"mmproj|not a multimodal|image input is not|(not support|n't support)\w* (image|vision)",
        "does not take images. Load a vision model with its projector, or use --text-only",
    ),
    (r"at most \d+ image", "takes too few images in one request. Raise its limit on images per prompt"),
    (
        r"tool-call-parser|not support tools|--jinja",
        "is not set up for function calls. Enable them there, or use --protocol free",
    ),
    (r"(parse|invalid|compile) (the )?grammar", "refused the grammar. Check --server-grammar"),
)


def named_cause(error: BaseException) -> str | None:
    text = f"{error} {getattr(error, 'body', '')}".lower()
    return next((cause for pattern, cause in _CAUSES if re.search(pattern, text)), None)


def unsupported_in(error: Exception) -> set[str]:
    """The fields that a server says this model does not take, or not with that value."""
    return set(
        re.findall(r"(?i)unsupported (?:parameter|value)\W+(\w+)", f"{error} {getattr(error, 'body', '')}")
    )


def explain(error: BaseException, place: str) -> str:
    return f"{place[0].upper()}{place[1:]} {_what_happened(error)}."


def _what_happened(error: BaseException) -> str:
    if isinstance(error, openai.APITimeoutError):
        return "did not answer in time"
    if isinstance(error, openai.APIConnectionError):
        return "cannot be reached, or dropped the connection. Check that it is running, and --base-url"
    status = getattr(error, "status_code", None)
    if status in (401, 403):
        return f"refused the key (HTTP {status}). Set FOURLENS_API_KEY"
    if cause := named_cause(error):
        return cause
    if status == 404:
        return "has no such model or path (HTTP 404). Check --model, and that --base-url ends in /v1"
    if status == 429:
        return "is still too busy after several tries (HTTP 429)"
    if status:
        return f"{'failed' if status >= 500 else 'refused the request'} (HTTP {status}). Its log says why"
    if isinstance(error, openai.APIError):
        return "failed in the middle of a reply. Its log says why"
    return "did not answer in the OpenAI chat format. Check that --base-url ends in /v1"
