"""A model behind an OpenAI-compatible server: vLLM, llama.cpp, Ollama, LM Studio, mlx_vlm.server."""

import asyncio
import contextlib
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any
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

Inbox = queue.SimpleQueue[dict[str, Any] | Exception | None]  # chunks, then a failure or None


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
            served = asyncio.run_coroutine_threadsafe(
                survey(self._client, model, self._place), self._loop
            ).result()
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
        reply, text, started = StreamedReply(), "", time.perf_counter()
        if cancel.is_set():
            yield Usage(transcript(request))
            return
        inbox: Inbox = queue.SimpleQueue()
        task = asyncio.run_coroutine_threadsafe(self._stream(request, self._body(request), inbox), self._loop)
        try:
            for chunk in self._chunks(inbox, cancel.is_set):
                piece, stopped = _up_to_stop(text, self._read(reply, chunk), request.stop_when)
                text += piece
                if piece:
                    yield piece
                if stopped:
                    self._await_counts(reply, inbox, cancel)
                    break
            else:
                if not cancel.is_set():
                    if not (reply.finish_reason or reply.usage):
                        raise BackendError(f"The reply from {self._place} broke off before its end.")
                    if ending := reply.ending():
                        yield ending
                stopped = False
        finally:
            task.cancel()  # closes the connection, which tells the server to stop
        yield self._usage(request, reply, stopped, time.perf_counter() - started)

    def _chunks(self, inbox: Inbox, give_up: Callable[[], bool]) -> Iterator[dict[str, Any]]:
        while not give_up():
            if self._closed.is_set():
                raise BackendError(CLOSED)
            try:
                item = inbox.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise item if isinstance(item, BackendError) else BackendError(explain(item, self._place))
            yield item

    def _read(self, reply: StreamedReply, chunk: dict[str, Any]) -> str:
        try:
            return reply.read(chunk)
        except (AttributeError, KeyError, TypeError) as error:
            raise BackendError(explain(error, self._place)) from None

    def _await_counts(self, reply: StreamedReply, inbox: Inbox, cancel: threading.Event) -> None:
        """A model mostly ends where we stop it, and the server's counts follow at once."""
        deadline, rest = time.monotonic() + GRACE_SECONDS, StreamedReply()
        with contextlib.suppress(BackendError):
            for chunk in self._chunks(inbox, lambda: cancel.is_set() or time.monotonic() > deadline):
                if self._read(rest, chunk).strip():
                    break
        reply.usage = rest.usage or reply.usage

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
        if request.tools:
            body["tools"] = list(request.tools)
        extras: dict[str, Any] = {}
        if not request.tools and not body["extra_body"]:  # a server would count forced tokens too
            extras["logprobs"] = True
        if request.tools:
            extras["parallel_tool_calls"] = False  # a step is one action
        if self._served.is_llama_cpp:
            extras["timings_per_token"] = True  # the prompt's true length, also if we stop the reply
        extras["chat_template_kwargs"] = {"enable_thinking": request.thinking}  # any template may have it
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

    async def _stream(self, request: Request, body: dict[str, Any], inbox: Inbox) -> None:
        try:
            async with await self._open(body) as stream:
                if self._served.is_ollama:  # only now is the model sure to be loaded
                    context = await ollama_context(self._client, self.info.model)
                    require_room(request, self.info.family, context, self._place)
                async for chunk in stream:
                    inbox.put(chunk.to_dict(warnings=False))
            inbox.put(None)
        except Exception as error:
            inbox.put(error)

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

    def _usage(self, request: Request, reply: StreamedReply, stopped: bool, seconds: float) -> Usage:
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
            cut_off=reply.finish_reason == "length" and not stopped,
        )

    def prepare(self, image: Image) -> None:
        """Nothing leaves the machine until a question is asked."""

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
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


def _up_to_stop(text: str, piece: str, stop_when: Callable[[str], bool] | None) -> tuple[str, bool]:
    """A server may send many tokens in one chunk; what follows the stop is dropped."""
    if not piece or stop_when is None or not stop_when(text + piece):
        return piece, False
    return next(piece[:end] for end in range(1, len(piece) + 1) if stop_when(text + piece[:end])), True
