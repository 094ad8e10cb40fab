"""A model behind an OpenAI-compatible server: vLLM, llama.cpp, Ollama, LM Studio, mlx_vlm.server."""

import asyncio
import os
import queue
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

import openai
from PIL.Image import Image

from agent.backends.families import family_of
from agent.backends.layout import in_words
from agent.backends.protocol import CLOSED, BackendError, ModelInfo, Request, Usage
from agent.backends.server.context import Counts, require_room
from agent.backends.server.errors import explain, named_cause, unsupported_in
from agent.backends.server.gbnf import to_gbnf
from agent.backends.server.survey import ollama_context, survey
from agent.backends.server.wire import StreamedReply, to_wire, transcript
from agent.settings import host_of, is_web_address

POLL_SECONDS = 0.05
SILENCE_SECONDS = 300.0  # a queue and a cold model can both come before the first token
GRACE_SECONDS = 0.5  # how long a stopped reply may take to deliver its token counts
CHARACTERS_PER_TOKEN = 4
HIDDEN_REASONING_TOKENS = 4096
_ADAPTABLE = {"max_tokens", "temperature"}

T = TypeVar("T")


class ServerBackend:
    """Requests run on one event loop, because only a task can be abandoned while the server is silent."""

    def __init__(
        self,
        base_url: str,
        model: str | None = None,
        grammar: str = "none",
        retries: int = 3,
        extra_body: dict[str, Any] | None = None,
    ) -> None:
        if not is_web_address(base_url := base_url.strip()):
            raise BackendError("The server backend needs a --base-url such as http://127.0.0.1:8000/v1.")
        parts, self._place = urlsplit(base_url), f"the server at {host_of(base_url)}"
        url = parts._replace(path=parts.path.rstrip("/") or "/v1").geturl()
        key = (os.environ.get("FOURLENS_API_KEY") or os.environ.get("OPENAI_API_KEY") or "none").strip()
        self._client = openai.AsyncOpenAI(
            base_url=url, api_key=key, max_retries=retries, timeout=openai.Timeout(SILENCE_SECONDS, connect=5)
        )
        self._grammar, self._extra_body = grammar, extra_body or {}
        self._refused: set[str] = set()  # optional fields that this server does not take
        self._tokens_per_image = 0  # learnt from the server's own counts
        self._counts = Counts()
        self._loop = asyncio.new_event_loop()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._loop.run_forever, name="model-server", daemon=True)
        self._thread.start()
        try:
            served = self._run(survey(self._client, model, self._place)).result()
        except BackendError:
            self.close()
            raise
        family, self._served = family_of(served.name, {"model_type": served.alias_of}), served
        self.info = ModelInfo(
            served.name, "server", family, grammar != "none", self._place, sees_images=served.sees_images
        )

    def generate(self, request: Request, cancel: threading.Event) -> Iterator[str | Usage]:
        if self._closed.is_set():
            raise BackendError(CLOSED)
        request = request if self._served.knows_functions else in_words(request)
        if cancel.is_set():
            yield Usage(transcript(request))
            return
        reply, started = StreamedReply(request.stop_when), time.perf_counter()
        pieces: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        task = self._run(self._stream(request, self._body(request), reply, pieces.put))
        task.add_done_callback(lambda _: pieces.put(None))
        try:
            while not (cancel.is_set() or self._closed.is_set()):
                with suppress(queue.Empty):
                    piece = pieces.get(timeout=POLL_SECONDS)
                    if piece is None:
                        break
                    if piece:
                        yield piece
        finally:
            task.cancel()  # closes the connection, which tells the server to stop
        if self._closed.is_set():
            raise BackendError(CLOSED)
        if not task.cancelled() and (error := task.exception()):
            raise error if isinstance(error, BackendError) else BackendError(explain(error, self._place))
        yield self._usage(request, reply, time.perf_counter() - started)

    def _run(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": self.info.model,
            "messages": to_wire(request.messages, self.info.family),
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            "stream_options": {"include_usage": True},
            "extra_body": self._constraint(request.grammar),
        }
        extras: dict[str, Any] = {"chat_template_kwargs": {"enable_thinking": request.thinking}}
        if request.tools:
            body["tools"], extras["parallel_tool_calls"] = list(request.tools), False  # a step is one action
        elif not body["extra_body"]:  # a server would count forced tokens too
            extras["logprobs"] = True
        if self._served.is_llama_cpp:
            extras["timings_per_token"] = True  # the prompt's true length, also if we stop the reply
        if not request.thinking:
            extras["reasoning_effort"] = "none"  # Ollama's switch
        return {**body, "extras": extras | self._extra_body}

    def _constraint(self, pattern: str | None) -> dict[str, Any]:
        if pattern is None or self._grammar == "none":
            return {}
        if self._grammar == "regex":
            return {"structured_outputs": {"regex": pattern}}
        try:
            return {"grammar": to_gbnf(pattern)}
        except ValueError as error:
            raise BackendError(f"The step's grammar cannot be sent as GBNF: {error}.") from error

    async def _stream(
        self, request: Request, body: dict[str, Any], reply: StreamedReply, send: Callable[[str], None]
    ) -> None:
        async with await self._open(body) as stream:
            if self._served.is_ollama:  # only now is the model sure to be loaded
                context = await ollama_context(self._client, self.info.model)
                require_room(request, self.info.family, context, self._place)
            async for chunk in stream:
                send(reply.read(chunk.to_dict(warnings=False)))
                if reply.stopped:
                    reply.usage = await _last_counts(stream) or reply.usage
                    return
        if not (reply.finish_reason or reply.usage):
            raise BackendError(f"The reply from {self._place} broke off before its end.")
        send(reply.ending())

    async def _open(self, body: dict[str, Any]) -> Any:
        """The client retries 429 and 5xx with backoff. Fields that a strict server refuses are dropped."""
        extras, create = body.pop("extras"), self._client.chat.completions.create
        while True:
            offered = {name: value for name, value in extras.items() if name not in self._refused}
            sent = self._adapted(body)
            try:
                return await create(stream=True, **{**sent, "extra_body": body["extra_body"] | offered})
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                named = {name for name in offered if name in f"{error} {error.body}"}
                unsupported = unsupported_in(error) & sent.keys() & _ADAPTABLE
                if not unsupported and (not named or named_cause(error)):
                    raise
                self._refused |= named | unsupported

    def _adapted(self, body: dict[str, Any]) -> dict[str, Any]:
        """OpenAI's reasoning models take no temperature, and count their hidden reasoning in the limit."""
        adapted = {name: value for name, value in body.items() if name not in self._refused}
        if "max_tokens" in self._refused:
            adapted["max_completion_tokens"] = body["max_tokens"] + HIDDEN_REASONING_TOKENS
        return adapted

    def _usage(self, request: Request, reply: StreamedReply, seconds: float) -> Usage:
        prompt = transcript(request)
        images = sum(len(message.images) for message in request.messages)
        text_tokens = len(prompt) // CHARACTERS_PER_TOKEN
        counted = reply.usage.get("prompt_tokens") or reply.prompt_tokens
        cached = (reply.usage.get("prompt_tokens_details") or {}).get("cached_tokens") or reply.cached_tokens
        self._counts.check(request, counted, self._place)
        if counted and images:
            self._tokens_per_image = max(0, counted - text_tokens) // images
        return Usage(
            prompt,
            counted or text_tokens + images * self._tokens_per_image,
            reply.usage.get("completion_tokens") or reply.chunks,
            seconds,
            spared_tokens=min(counted, cached),
            log_probability=reply.log_probability,
            cut_off=reply.finish_reason == "length" and not reply.stopped,
        )

    def prepare(self, image: Image) -> None:
        """Nothing leaves the machine until a question is asked."""

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        self._run(self._shut_down()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _shut_down(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        await self._client.close()
        await self._loop.shutdown_asyncgens()


async def _last_counts(stream: Any) -> dict[str, Any]:
    """A model mostly ends where we stop it, and the server's counts follow at once."""
    rest = StreamedReply()
    with suppress(Exception):  # the reply itself is whole
        async with asyncio.timeout(GRACE_SECONDS):
            async for chunk in stream:
                if rest.read(chunk.to_dict(warnings=False)).strip():
                    break
    return rest.usage
