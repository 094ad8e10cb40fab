"""The real web app, through HTTP: /compare, the login, and what a visitor may not do."""

import io
import json
import os
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from PIL import Image

from agent.run import Run
from tests.conftest import wait_until
from tests.scripted import ScriptedBackend, playing
from tools.page.content import Page
from tools.page.pixels import from_data_url
from ui.server.uploads import sweep

LOGIN = ("ward", "pass:word")


def model():
    return playing("Action: calc[6 * 7]", "Action: finish[42]", answer="Answer: 42")


def png(colour="teal"):
    file = io.BytesIO()
    Image.new("RGB", (48, 32), colour).save(file, "PNG")
    return file.getvalue()


def upload(web, content):
    return web.post("/gradio_api/upload", files={"files": ("chart.png", content)})


def as_file(path):
    return {"path": str(path), "meta": {"_type": "gradio.FileData"}}


def call(web, image, question="What is 6 times 7?"):
    """The last event of a call made as with curl: its name, and its data."""
    event = web.post("/gradio_api/call/compare", json={"data": [image, question]}).raise_for_status().json()
    name, data = web.get(f"/gradio_api/call/compare/{event['event_id']}").text.strip().splitlines()[-2:]
    return name.removeprefix("event: "), json.loads(data.removeprefix("data: "))


@pytest.fixture(scope="module")
def url(serve_page_for_module):
    return serve_page_for_module(model(), max_upload_mb=1)


@pytest.fixture(scope="module")
def client(url):
    client = Client(url, verbose=False, analytics_enabled=False)
    yield client
    client.close()


@pytest.fixture
def web(url):
    with httpx.Client(base_url=url, timeout=60) as web:
        yield web


@pytest.fixture
def bystander():
    """Another server of ours on loopback, which notes whether the app ever calls it."""
    visits = []

    class Noting(BaseHTTPRequestHandler):
        def do_GET(self):
            visits.append(self.path)
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Noting) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/chart.png", visits
        server.shutdown()


def test_compare_ends_with_the_run(client, tmp_path):
    (tmp_path / "chart.png").write_bytes(png())
    reply = client.predict(handle_file(tmp_path / "chart.png"), "What is 6 times 7?", api_name="/compare")
    run = Run.model_validate(reply)
    assert {name: trace.answer for name, trace in run.traces.items()} == dict.fromkeys(
        ["direct", "cot", "act", "react"], "42"
    )
    assert from_data_url(run.image).size == (48, 32)
    assert "status" not in reply


def test_compare_works_without_an_image_from_both_clients(client, web):
    assert client.predict(image=None, question="Why?", api_name="/compare")["image"] is None
    name, [run] = call(web, None)
    assert (name, run["format"], run["traces"]["react"]["steps"][0]["tool"]) == ("complete", 1, "calc")


def test_no_other_handler_is_offered(web):
    offered = web.get("/gradio_api/info").json()
    assert (list(offered["named_endpoints"]), offered["unnamed_endpoints"]) == (
        ["/compare", "/ask", "/branch", "/check"],
        {},
    )


def test_a_case_of_two_files_is_followed_up_and_branched(client, tmp_path, monkeypatch):
    monkeypatch.setattr("agent.comparison.read_page", lambda image: Page())
    for colour in ("red", "blue"):
        (tmp_path / f"{colour}.png").write_bytes(png(colour))
    files = [handle_file(tmp_path / f"{colour}.png") for colour in ("red", "blue")]
    first = client.predict("What is 6 times 7?", files, api_name="/ask")
    second = client.predict("And again?", after=first, api_name="/ask")
    assert (second["format"], second["earlier"][0]["question"]) == (2, "What is 6 times 7?")
    assert from_data_url(second["more_pages"][0]["image"]).getpixel((0, 0)) == (0, 0, 255)
    edited = client.predict(second, "react", 1, observation="6 * 7 = 41", api_name="/branch")
    assert list(edited["traces"]) == ["react"] and edited["traces"]["react"]["steps"][0]["edited"]
    for arguments, name, says in [
        (("Why?", files * 11), "/ask", "20 pages at most"),
        (("Why?", files, "2"), "/ask", "red.png: There is no page 2"),
        (("Why?", [{"path": str(tmp_path / "red.png")}]), "/ask", "a file that you uploaded"),
        (("Why?", None, "all", {"format": 1}), "/ask", "not a saved Fourlens run"),
        ((second, "react", 9, "Hm."), "/branch", "no step 9"),
        ((second, "react", 1), "/branch", "either a thought or an observation"),
    ]:
        with pytest.raises(AppError, match=says):
            client.predict(*arguments, api_name=name)


@pytest.mark.parametrize(
    ("content", "question", "says"),
    [(b"hello", "Why?", "not a supported picture"), (png(), " ", "empty"), (png(), 7, "must be text")],
    ids=["not a picture", "no question", "not text"],
)
def test_bad_input_gets_a_plain_message(client, tmp_path, capfd, content, question, says):
    (tmp_path / "chart.png").write_bytes(content)
    with pytest.raises(AppError, match=says):
        client.predict(handle_file(tmp_path / "chart.png"), question, api_name="/compare")
    assert "Traceback" not in capfd.readouterr().err


def test_a_visitor_cannot_name_a_file_on_the_server(web, tmp_path):
    private = tmp_path / "private.png"
    private.write_bytes(png())
    uploads = Path(os.environ["GRADIO_TEMP_DIR"])
    around = uploads / os.path.relpath(private, uploads)
    for image in (as_file(private), as_file(around), {"path": str(private)}, str(private)):
        assert call(web, image)[0] == "error"
    assert web.get(f"/gradio_api/file={private}").status_code == 403


def test_a_visitor_cannot_make_the_server_fetch_a_url(web, bystander):
    address, visits = bystander
    for handler in web.get("/config").json()["dependencies"]:
        data = [as_file(address)] * max(len(handler["inputs"]), 1)
        joined = web.post("/gradio_api/queue/join", json={"data": data, "fn_index": handler["id"]})
        assert "fetches no URL" in joined.text
    for route in ("file=", "proxy=", "file/"):
        assert "does not offer" in web.get(f"/gradio_api/{route}{address}").text
    assert visits == []


def test_analytics_monitoring_and_history_are_off(web):
    config = web.get("/config").json()
    assert (config["analytics_enabled"], config["run_history"]) == (False, False)
    assert [web.get(route).status_code for route in ("/monitoring", "/monitoring/summary")] == [403, 403]


def test_a_space_does_not_get_the_header_that_loads_outside_fonts(serve_page, monkeypatch):
    monkeypatch.setattr("gradio.utils.get_space", lambda: "me/fourlens")
    assert httpx.get(serve_page(model(), space=True) + "config").json()["space_id"] is None


def test_large_uploads_and_requests_are_refused(web):
    assert upload(web, bytes(2**20 + 1)).status_code == 413
    assert web.post("/gradio_api/call/compare", json={"data": [None, "x" * 3 * 2**20]}).status_code == 413


def test_login_guards_the_api_and_uploaded_files(serve_page):
    url = serve_page(model(), auth=LOGIN)
    with httpx.Client(base_url=url, timeout=60) as member, httpx.Client(base_url=url) as stranger:
        member.post("/login", data={"username": LOGIN[0], "password": LOGIN[1]}).raise_for_status()
        [path] = upload(member, png()).json()
        assert member.get(f"/gradio_api/file={path}").content == png()
        assert call(member, as_file(path))[0] == "complete"

        assert stranger.post("/login", data={"username": LOGIN[0], "password": "guess"}).status_code == 400
        question = {"data": [None, "Why?"], "fn_index": 0}
        refused = [
            *(stranger.post(f"/gradio_api/{to}", json=question) for to in ("call/compare", "queue/join")),
            *(stranger.get(f"/gradio_api/{what}") for what in (f"file={path}", f"file/{path}", "info")),
            stranger.post("/gradio_api/component_server", json={}),
            stranger.get("/config"),
            upload(stranger, png()),
        ]
    assert [reply.status_code for reply in refused] == [401] * len(refused)


def test_examples_only_turns_uploads_off_in_the_api(serve_page, web):
    [left_over] = upload(web, png("navy")).json()
    with httpx.Client(base_url=serve_page(model(), examples_only=True), timeout=60) as strict:
        assert upload(strict, png()).status_code == 403
        assert call(strict, as_file(left_over))[0] == "error"
        assert call(strict, None)[0] == "complete"


def test_a_caller_that_hangs_up_frees_the_model(serve_page):
    endless = ScriptedBackend(lambda request: "and so on " * 1000, delay=1)
    url = serve_page(endless)
    [service], session = serve_page.services, uuid.uuid4().hex
    with httpx.Client(base_url=url, timeout=60) as web:
        web.post("/gradio_api/call/compare", json={"data": [None, "Why?"], "session_hash": session})
        with web.stream("GET", "/gradio_api/queue/data", params={"session_hash": session}):
            wait_until(lambda: endless.requests)
            assert not service.idle
    wait_until(lambda: service.idle, seconds=30)


def test_uploads_are_deleted_after_the_stated_time(serve_page):
    with httpx.Client(base_url=serve_page(model(), keep_minutes=0.01), timeout=60) as web:
        [path] = upload(web, png("olive")).json()
        wait_until(lambda: not Path(path).exists())
        assert "has been deleted" in str(call(web, as_file(path)))


def test_a_sweep_spares_new_files_and_the_pages_own(tmp_path):
    old, own, new = (tmp_path / name / "chart.png" for name in ("old", "own", "new"))
    for path, age in ((old, 100), (own, 100), (new, 0)):
        path.parent.mkdir()
        path.touch()
        for touched in (path, path.parent):
            os.utime(touched, (time.time() - age,) * 2)
    sweep(tmp_path, older_than=time.time() - 50, spare=frozenset([own]))
    assert set(tmp_path.rglob("*.png")) == {own, new}


def test_a_run_sent_back_is_held_to_the_upload_limit(client):
    run = {"format": 1, "question": "?", "model": "m", "traces": {}, "notice": "n" * 1_200_000}
    with pytest.raises(AppError, match="limit is 1 MB"):
        client.predict("And now?", after=run, api_name="/ask")


def test_check_judges_an_answer_from_elsewhere(client):
    run = client.predict("What is 6 times 7?", "6 × 7 = 43", api_name="/check")
    assert run["traces"]["pasted"]["verdict"] == "in_doubt"
    with pytest.raises(AppError, match="empty"):
        client.predict("Why?", " ", api_name="/check")
