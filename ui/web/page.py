"""The Gradio page: one HTML component that holds our own markup, and a hidden one that carries a run."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.data_classes import DataWithFiles
from markupsafe import Markup

from agent.branching import MAX_EDIT
from agent.case import MOST_PAGES
from agent.paradigms import FOUR, PARADIGMS
from agent.pasted import MAX_ANSWER
from evals.reports.results import results_html
from tools.library.opening import library_or_damaged
from ui.render.pages import thumbnail
from ui.render.scene import FOLDER, STYLES, VIEWER_SCRIPTS, render, static
from ui.server.service import Service
from ui.web.desk import Desk, sample_image
from ui.web.lesson_desk import LessonDesk
from ui.web.stream import stream_run

FEATURED = ("icu-bmi", "flowsheet-lowest", "ward-news2", "photo-gap")  # the examples on the first screen
LIVE_SCRIPTS = (
    *VIEWER_SCRIPTS,
    "frame.js",
    "patch.js",
    "live.js",
    "running.js",
    "intake.js",
    "draw.js",
    "following.js",
    "lesson.js",
    "arrive.js",
)


def build_page(service: Service) -> gr.Blocks:
    desk = Desk(service)
    lesson_desk = LessonDesk(desk)

    # Gradio offers each of these to the page's script, under its name.
    def command(fields: object) -> dict[str, Any]:
        return desk.answer(fields)

    def upload(form: object) -> dict[str, Any]:
        """The file comes as bytes, so the browser never names a path on the server."""
        if isinstance(form, DataWithFiles) and form.files:
            return desk.answer(form.data, form.files[0][1])
        return desk.answer(None)

    def lesson(fields: object) -> dict[str, Any]:
        return lesson_desk.answer(fields)

    def model_status(_: object) -> dict[str, Any]:
        return desk.model_status()

    def compare(event: gr.EventData) -> Iterator[dict[str, Any]]:
        yield from stream_run(desk, event._data)

    keep_seconds = max(1, round(service.sharing.keep_minutes * 60))
    with gr.Blocks(
        title="Fourlens",
        fill_width=True,
        analytics_enabled=False,
        delete_cache=(min(60, keep_seconds), keep_seconds),
    ) as page:
        # The markup goes in as the value: Gradio evaluates a template as JavaScript.
        shell = gr.HTML(
            _shell(desk),
            js_on_load=str(static(*LIVE_SCRIPTS)),
            server_functions=[command, upload, lesson, model_status],
            apply_default_css=False,
        )
        feed = gr.HTML(html_template="<i></i>", js_on_load=str(static("feed.js")), elem_id="fourlens-feed")
        shell.compare(
            compare,
            outputs=feed,
            api_name="page_run",
            api_visibility="private",
            show_progress="hidden",
            trigger_mode="multiple",
            concurrency_limit=None,  # the service keeps the queue
        )
    return page


def launch_look() -> dict[str, Any]:
    """What `launch()` needs. The styles go in the head, because Gradio rewrites what it gets as `css`."""
    theme = gr.themes.Base(font=[gr.themes.LocalFont("IBM Plex Sans", weights=(400, 700))])
    theme.set(body_background_fill="#f6f6f3", body_background_fill_dark="#0f1217")
    return {
        "theme": theme,
        "head": f"<style>{static(*STYLES, 'live.css', 'ask.css', 'lesson.css')}</style>",
        "favicon_path": FOLDER / "static" / "favicon.svg",
    }


@cache
def _thumbnail(path: Path) -> str:
    return thumbnail(sample_image(path), (360, 360))


def _shell(desk: Desk) -> str:
    shell = render(
        "shell",
        live=True,
        parts=defaultdict(str),
        samples=desk.samples,
        featured=[sample for name in FEATURED for sample in desk.samples if sample.id == name],
        thumbnail=_thumbnail,
        uploads=not desk.service.sharing.examples_only,
        max_bytes=desk.max_bytes,
        keep_minutes=desk.service.sharing.keep_minutes,
        most_pages=MOST_PAGES,
        longest_edit=MAX_EDIT,
        longest_answer=MAX_ANSWER,
        offline=desk.service.settings.offline,
        library=library_or_damaged(desk.service.settings.library),
        challengers=[paradigm for name, paradigm in PARADIGMS.items() if name not in FOUR],
        results=Markup(results_html()),
    )
    return str(shell)
