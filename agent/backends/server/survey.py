"""What a server says about the model that it serves."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import openai

from agent.backends.protocol import BackendError
from agent.backends.server.errors import explain

SECONDS = 15
# It is another server, or a proxy that passes on only /v1.
_NOT_THERE = (openai.APIError, AttributeError, KeyError, TypeError, ValueError)


@dataclass(frozen=True)
class Served:
    name: str
    alias_of: str = ""
    sees_images: bool = True  # these two are taken for granted where a server does not say
    knows_functions: bool = True
    is_llama_cpp: bool = False
    is_ollama: bool = False


async def survey(client: openai.AsyncOpenAI, model: str | None, place: str) -> Served:
    """This also shows early that the server is there."""
    client = client.with_options(timeout=SECONDS)
    try:
        entries = {entry.id: entry for entry in (await client.models.list()).data or ()}
    except Exception as error:
        if not model or isinstance(error, openai.APIConnectionError | openai.AuthenticationError):
            raise BackendError(explain(error, place)) from None
        entries = {}  # not every server has a list
    name = model or _only_model(list(entries), place)
    served = Served(name, getattr(entries.get(name), "root", None) or "")
    # With one model loaded, llama.cpp answers to any name.
    if [getattr(entry, "owned_by", None) for entry in entries.values()] == ["llamacpp"]:
        return await _as_llama_cpp_says(client, replace(served, is_llama_cpp=True))
    return replace(served, is_ollama=await _loaded_in_ollama(client) is not None)


async def ollama_context(client: openai.AsyncOpenAI, model: str) -> int | None:
    """How many tokens Ollama keeps for a model that it has loaded."""
    contexts = await _loaded_in_ollama(client) or {}
    return contexts.get(model.lower()) or contexts.get(f"{model.lower()}:latest")


async def _loaded_in_ollama(client: openai.AsyncOpenAI) -> dict[str, int] | None:
    with suppress(*_NOT_THERE):
        listed = await _beside_the_api(client, "api/ps")
        return {one["name"].lower(): int(one.get("context_length", 0)) for one in listed["models"] or ()}
    return None


async def _beside_the_api(client: openai.AsyncOpenAI, path: str) -> Any:
    once = client.with_options(max_retries=0, timeout=SECONDS)
    return await once.get(str(client.base_url.join(f"../{path}")), cast_to=object)


def _only_model(listed: list[str], place: str) -> str:
    names = [name for name in listed if "embed" not in name.lower()]
    if len(names) != 1:
        offer = f"offers {', '.join(names[:12])}{', …' * (len(names) > 12)}" if names else "lists none"
        raise BackendError(f"Name a model with --model: {place} {offer}.")
    return names[0]


async def _as_llama_cpp_says(client: openai.AsyncOpenAI, served: Served) -> Served:
    """If the model's template has no functions or no earlier calls, llama.cpp drops them and says nothing."""
    with suppress(*_NOT_THERE):
        properties = await _beside_the_api(client, "props")
        template = properties.get("chat_template_caps", {})
        return replace(
            served,
            sees_images=properties.get("modalities", {}).get("vision") is not False,
            knows_functions=False
            not in (template.get("supports_tools"), template.get("supports_tool_calls")),
        )
    return served
