"""Seconds through each way in, as a user waits for them, on a small and a large input."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
from playwright.sync_api import Page, expect, sync_playwright

from mrc_core.data.dataset import read_dataset
from mrc_core.data.formats import write_dataset
from mrc_core.files import write_json, write_text
from mrc_core.law.posts import load_posts
from mrc_core.paths import resource

_MRC = sys.executable, "-m", "mrc_core"
_PASSAGES_IN_A_DOCUMENT = 3

Timings = dict[str, dict[str, float]]  # By the job, and then by the size of its input.


def measure_interfaces(data: Path) -> Timings:
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"MRC_HOME": scratch}  # As on a first start: the casebook alone.
        timings: Timings = {}
        for job, size, arguments in _commands(data / "qa", Path(scratch)):
            command = [*_MRC, *map(str, arguments)]
            run = partial(subprocess.run, command, env=env, check=True, capture_output=True)
            timings.setdefault(f"`mrc {job}`", {})[size] = _seconds(run)
        with _serving("demo", "/health", env) as url:
            timings["`POST /v1/ask`"] = _api(url)
        with _serving("app", "/_stcore/health", env) as url:
            timings["A page's first visit, until it is drawn"] = _pages(url)
        return timings


def _commands(qa: Path, scratch: Path) -> Iterator[tuple[str, str, list[object]]]:
    """Each is run before the next one's files are written."""
    news = read_dataset(qa / "klue-mrc-part.json")
    passages = list(dict.fromkeys(record.passage for record in news))
    for count in 1, 100:
        write_text(file := scratch / "document.txt", text := "\n\n".join(passages[:count]))
        arguments: list[object] = ["ask", news[0].question, "--context-file", file]
        yield "ask --context-file", f"{len(text):,} characters", arguments
    posts = sorted((post.text for post in load_posts("dev")), key=len)
    for post in posts[len(posts) // 10], posts[-1]:
        yield "ask", f"a post of {len(post):,} characters", ["ask", post]

    for count in 10, 1_000:
        folder, index = scratch / f"documents-{count}", scratch / f"index-{count}"
        folder.mkdir()
        for number in range(count):
            first = number * _PASSAGES_IN_A_DOCUMENT
            chosen = (passages[(first + i) % len(passages)] for i in range(_PASSAGES_IN_A_DOCUMENT))
            # Numbered throughout, so that no two documents share a sentence.
            write_text(
                folder / f"{number}.md", "\n\n".join(chosen).replace("다.", f"다({number}).")
            )
        yield "index", f"{count:,} documents", ["index", folder, "-o", index]
        write_text(folder / "0.md", passages[-1])
        yield "index", f"{count:,} again, one changed", ["index", folder, "-o", index]
        yield "ask --index", f"{count:,} documents", ["ask", news[0].question, "--index", index]

    questions, predictions = scratch / "questions.json", scratch / "predictions.json"
    for count in 3, 30:
        write_dataset(news[:count], questions)
        output = scratch / f"predictions-{count}.json"
        yield "predict", f"{count} questions", ["predict", questions, "-o", output]
    for records in news[:100], news:
        write_dataset(records, questions)
        write_json(predictions, {record.id: record.passage[:10] for record in records})
        size = f"{len(records):,} questions"
        yield "score", size, ["score", questions, predictions]
        yield "token-errors", size, ["token-errors", questions, "--analyzer", "mecab"]


def _api(url: str) -> dict[str, float]:
    first, *others = ({"question": post.text} for post in load_posts("dev")[:22])

    def post(body: object) -> None:
        httpx.post(f"{url}/v1/ask", json=body, timeout=None, trust_env=False).raise_for_status()

    post(first)  # The models load.
    return {
        "one post": _seconds(partial(post, others[0])),
        f"{len(others[1:])} posts": _seconds(partial(post, others[1:])),
    }


def _pages(url: str) -> dict[str, float]:
    def visit(page: Page, name: str) -> None:
        page.goto(f"{url}/{name}")
        page.get_by_test_id("stHeading").first.wait_for(timeout=120_000)
        expect(page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning", timeout=120_000
        )

    names = [path.stem.partition("_")[2] for path in sorted(resource("pages").glob("*.py"))]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        return {
            name.replace("_", " ") or "Ask": _seconds(partial(visit, page, name))
            for name in ("", *names)
        }


@contextmanager
def _serving(command: str, health: str, env: dict[str, str]) -> Iterator[str]:
    with socket.create_server(("localhost", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://localhost:{port}"
    server = subprocess.Popen([*_MRC, command, "--port", str(port)], env=env)
    try:
        with httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=None) as client:
            client.get(url + health).raise_for_status()
        yield url
    finally:
        server.kill()
        server.wait()


def _seconds(run: Callable[[], object]) -> float:
    began = time.perf_counter()
    run()
    return round(time.perf_counter() - began, 2)
