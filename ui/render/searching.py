"""Says so when a run could not search, or searched something other than Wikipedia."""

import re

from agent.run import Run
from tools.search import SWITCHED_OFF
from tools.toolbox import OFFLINE

_HOST = re.compile(r"https?://(\[[^]]*]|[^/:?#]*)")
_OWN_MACHINE = ("localhost", "127.0.0.1", "[::1]")


def search_note(run: Run) -> str:
    steps = [step for trace in run.traces.values() for step in trace.steps]
    refused = any(step.error and OFFLINE in step.observation for step in steps)
    if any(step.error and SWITCHED_OFF in step.observation for step in steps):
        return "Wikipedia was off, as it is for your own pages until you switch it on."
    if refused or (run.offline and not run.image):  # a question about an image seldom needs a search
        return "Search was unavailable in this run, so nothing could be looked up."
    if run.library and any(step.tool == "search" for step in steps):
        return f"Wikipedia was not used: the library “{run.library}” answered this run’s searches."
    links = (_HOST.match(step.link or "") for step in steps if step.tool in ("search", "lookup"))
    for host in (link[1] for link in links if link):
        if host in _OWN_MACHINE:
            return "Wikipedia was not used: a local stand-in answered this run’s searches."
        if not f".{host}".endswith(".wikipedia.org"):
            return f"Wikipedia was not used: {host} answered this run’s searches."
    return ""
