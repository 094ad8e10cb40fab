"""A stand-in model for tests: a function writes each reply, and it streams a word at a time."""

import re
import time
from dataclasses import replace

from agent.backends.families import Family
from agent.backends.protocol import ModelInfo, Usage


class ScriptedBackend:
    def __init__(self, reply, small=False, delay=0.0, **family):
        self.reply, self.delay = reply, delay
        self.requests, self.prepared, self._first_to_see = [], [], {}
        profile = replace(Family("scripted", small=small), **family)
        self.info = ModelInfo("scripted", "transformers", profile, takes_grammar=small, place="this test")

    def generate(self, request, cancel):
        self.requests.append(request)
        text, words = "", 0
        for word in re.findall(r"\s*\S+", self.reply(request)):
            if (
                cancel.is_set()
                or words == request.max_tokens
                or (request.stop_when and request.stop_when(text))
            ):
                break
            time.sleep(self.delay)
            text, words = text + word, words + 1
            yield word
        prompt = "\n".join(f"{m.role}: {'<image>' * len(m.images)}{m.text}" for m in request.messages)
        images = request.messages[0].images  # each is one token, and takes a second when it is new
        unseen = [image for image in images if self._first_to_see.setdefault(id(image), request) is request]
        yield Usage(
            prompt,
            prompt_tokens=len(prompt.split()),
            output_tokens=words,
            seconds=0.01 * words,
            spared_tokens=len(images),
            image_seconds=float(len(unseen)),
            image_tokens=len(unseen),
            log_probability=-0.01 * words,
            cut_off=words == request.max_tokens,
        )

    def prepare(self, image):
        self.prepared.append(image)

    def close(self):
        pass


def uses_tools(request):
    """Whether a free-text or native request comes from an acting paradigm."""
    return bool(request.tools) or "Tools:" in request.messages[0].text


def steps_taken(request):
    return sum(message.role == "assistant" for message in request.messages)


def playing(*steps, answer="Answer: 0", **options):
    """A model whose acting paradigms write these steps in turn (the last one again and again)."""

    def reply(request):
        return steps[min(steps_taken(request), len(steps) - 1)] if uses_tools(request) else answer

    return ScriptedBackend(reply, **options)
