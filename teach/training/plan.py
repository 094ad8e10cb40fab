"""What is to be taught, to which model. Whatever can be refused is refused here, before any training."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.backends import adapter as adapters
from agent.backends.adapter import Adapter
from agent.backends.download import fetch, read_config
from agent.settings import Settings
from tools.errors import InputError
from tools.tool import Context, Tool


@dataclass(frozen=True)
class Plan:
    out: Path
    minutes: float
    seed: int
    model: str  # the name under which the adapter knows its base
    folder: Path  # of that model
    drills: Path  # it need not exist until training begins
    start: Adapter | None = None
    tools: Sequence[Tool] = ()
    cool: bool = True  # or else the rate stays steady to the end, and the adapter is an average

    @property
    def rate(self) -> float:
        """The steady learning rate. A few tools of one's own must not unsettle what was learnt before."""
        return 1.5e-3 if not self.start else 5e-4 if self.tools else 1e-3


def plan_for(
    out: Path,
    minutes: float,
    seed: int,
    settings: Settings,
    tools: Sequence[Tool],
    drills: Path | None = None,
    cool: bool = True,
) -> Plan:
    for tool in tools:
        _check_examples(tool)
    model, start = settings.model or adapters.TAUGHT_MODEL, adapters.named_adapter(settings)
    folder = fetch(model)
    config = read_config(folder)
    if config.get("model_type") != "idefics3":
        raise InputError(f"Only a SmolVLM can be taught, and {model} is not one.")
    if tools and not start:
        start = adapters.shipped_adapter(Settings(adapter=settings.adapter), model, config)
    if start:
        adapters.check_match(start, model, folder)
    return Plan(out, minutes, seed, model, folder, drills or out / "drills.jsonl", start, tools, cool)


def _check_examples(tool: Tool) -> None:
    pairs = [pair for pair in tool.examples if isinstance(pair, list | tuple) and len(pair) == 2]
    if not pairs or len(pairs) < len(tool.examples) or not all(isinstance(t, str) for p in pairs for t in p):
        raise InputError(
            f"The tool {tool.name} cannot be taught without examples: pairs of a question and an argument."
        )
    for _, argument in pairs if tool.needs is None else ():
        if not (result := tool(argument, Context())).ok:
            raise InputError(f"The tool {tool.name} refuses its own example {argument!r}: {result.text}")
