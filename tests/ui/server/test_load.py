"""tests/load.py in small."""

import threading
from contextlib import closing

from agent.backends.server.backend import ServerBackend
from tests.conftest import wait_until
from tests.fake_server import FakeServer
from tests.visitors import crowd, telling_what_it_was_given


def test_a_crowd_with_stops_disconnects_and_faults_is_never_mixed_up(serve_page):
    with (
        FakeServer(telling_what_it_was_given, delay=0.01) as server,
        closing(ServerBackend(server.url, retries=0)) as backend,
    ):
        url = serve_page(backend)
        endings = crowd(url, server, range(24), visitors=8, stalls=False)
        assert {"answered", "stop", "disconnect", "fault shown"} == set(endings)
        wait_until(lambda: serve_page.services[0].idle and not server.active)
        wait_until(lambda: not any("comparison" in thread.name for thread in threading.enumerate()))
        server.faults.clear()
        assert crowd(url, server, [99], visitors=1, calm=True) == {"answered": 1}
