"""Visitors who call the real app over HTTP, each with an image and a question that no other has."""

import io
import json
import random
import re
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
from PIL import Image

from tests.fake_server import Fault, text_of
from tools.page.pixels import from_data_url

PATIENCE = 300  # seconds without a word from the app before it counts as a hang
FAULTS = [
    Fault(status=400),
    Fault(status=500),
    Fault(status=429),
    *(Fault(after=1, then=then) for then in ("drop", "error", "garbage")),
]


def picture_of(number):
    """The number in binary, as black and white bars, which survive scaling and compression."""
    bars = Image.new("L", (12, 1))
    bars.putdata([255 * (number >> bit & 1) for bit in range(12)])
    file = io.BytesIO()
    bars.resize((96, 32), Image.Resampling.NEAREST).save(file, "PNG")
    return file.getvalue()


def number_in(data_url):
    bars = from_data_url(data_url).convert("L").resize((12, 1), Image.Resampling.BOX)
    return sum((bars.getpixel((bit, 0)) > 127) << bit for bit in range(12))


def telling_what_it_was_given(body):
    """A stand-in model whose answer names the picture and the question that reached it."""
    parts = [part for m in body["messages"] if isinstance(m["content"], list) for part in m["content"]]
    [picture] = {number_in(part["image_url"]["url"]) for part in parts if part["type"] == "image_url"}
    [question] = set(re.findall(r"visitor (\d+)", text_of(body)))
    answer = f"picture {picture}, question {question}"
    if "Tools:" not in text_of(body):
        return f"Answer: {answer}"
    first_step = all(message["role"] != "assistant" for message in body["messages"])
    return f"Action: calc[{picture} + 1]" if first_step else f"Action: finish[{answer}]"


def ask_the_api(web, image, question, leave=None, after=0):
    """Upload, ask and listen. Gives the Run, or None after leaving by "stop" or "disconnect"."""
    [path] = web.post("/gradio_api/upload", files={"files": ("chart", image)}).raise_for_status().json()
    session = {"session_hash": uuid.uuid4().hex}
    request = {"data": [{"path": path, "meta": {"_type": "gradio.FileData"}}, question], **session}
    event = _post(web, "call/compare", request)
    with closing(_outputs(web, session)) as outputs:
        for count, (output, last) in enumerate(outputs):
            if last:
                return output
            if leave and (count == after or output.get("status") == "running"):
                if leave == "stop":
                    _post(web, "cancel", {**session, **event, "fn_index": -1})
                return None
    raise AssertionError("The stream ended without a result.")


def ask_the_page(web, image, question, leave=None, after=0):
    """The same, with the requests that a browser makes. Stop is the page's own button."""
    config = web.get("/config").json()
    [handler] = [handler for handler in config["dependencies"] if handler["api_name"] == "page_run"]
    session = {"session_hash": uuid.uuid4().hex}
    shell = {**session, "component_id": handler["targets"][0][0]}
    form = {**shell, "fn_name": "upload", "action": "open_image"}
    opened = web.post("/gradio_api/component_server", data=form, files={"file": ("chart", image)})
    token = opened.raise_for_status().json()["view"]["token"]

    def press(action):
        fields = {"action": action, "token": token, "text": "first"}
        return _post(web, "component_server", {**shell, "fn_name": "command", "data": fields})

    asked = {"token": token, "ticket": "first", "question": question}
    _post(web, "queue/join", {**session, "data": [], "fn_index": handler["id"], "event_data": asked})
    with closing(_outputs(web, session)) as outputs:
        for count, (_, last) in enumerate(outputs):
            if leave == "disconnect" and (count == after or last):
                return None
            if leave == "stop" and count == after:
                press("stop")
    return None if leave else json.loads(press("save")["file"]["text"])


def _post(web, route, body):
    return web.post(f"/gradio_api/{route}", json=body).raise_for_status().json()


def _outputs(web, session):
    """Each output of the session's one call, and whether it is the last."""
    with web.stream("GET", "/gradio_api/queue/data", params=session) as stream:
        for line in filter(None, stream.iter_lines()):
            message = json.loads(line.removeprefix("data: "))
            if message["msg"] in ("process_generating", "process_completed"):
                assert message["success"], message["output"]
                yield message["output"]["data"][0], message["msg"] == "process_completed"


def visit(web, server, number, calm=False, stalls=True):
    """One comparison, with this number's own luck. Gives what became of it; a mix-up fails an assert."""
    luck = random.Random(number)
    leave = None if calm else luck.choices([None, "stop", "disconnect"], [8, 1, 1])[0]
    if not calm and luck.random() < 0.2:
        stall = luck.random() < 0.1 and stalls
        server.faults.append(Fault(after=1, then="stall") if stall else luck.choice(FAULTS))
    question = f"What does visitor {number} see?"
    ask = ask_the_page if number % 2 else ask_the_api
    run = ask(web, picture_of(number), question, leave, after=luck.randrange(12))
    if run is None:
        return leave
    assert (run["question"], number_in(run["image"])) == (question, number), "another visitor's run"
    assert set(re.findall(r"visitor (\d+)", json.dumps(run))) == {str(number)}, "another visitor's text"
    outcomes = {trace["outcome"] for trace in run["traces"].values()}
    for trace in run["traces"].values():
        if trace["outcome"] == "answered":
            assert trace["answer"] == f"picture {number}, question {number}", "another visitor's answer"
        else:
            assert trace["outcome"] in ("error", "cancelled") and trace["detail"], "an unexplained end"
    return (
        "answered" if outcomes == {"answered"} else "time limit" if "cancelled" in outcomes else "fault shown"
    )


def crowd(url, server, numbers, visitors, after_each=lambda: None, **manner):
    """Run a comparison for each number, so many at a time. Counts what became of them."""

    def one(number):
        with httpx.Client(base_url=url, timeout=PATIENCE, verify=False, trust_env=False) as web:
            ending = visit(web, server, number, **manner)
        after_each()
        return ending

    with ThreadPoolExecutor(visitors) as pool:
        return Counter(pool.map(one, numbers))


def is_up(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, verify=False, trust_env=False).is_success
    return False
