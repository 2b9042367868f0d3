"""Real servers and a real browser. Each server starts once."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

# The browser finds our own server under this name too, as if through a proxy, and no other host.
PUBLIC_NAME = "public.test"


@dataclass
class Server:
    port: int
    process: subprocess.Popen
    home: Path

    @property
    def url(self):
        return f"http://localhost:{self.port}"

    @property
    def public_url(self):
        return f"http://{PUBLIC_NAME}:{self.port}"


@contextmanager
def serving(command, folder, port=0):
    """Run from a folder of its own, as a user of the installed package does."""
    with socket.create_server(("localhost", port)) as probe:
        port = probe.getsockname()[1]
    log = folder / "server.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            [sys.executable, "-m", "mrc_core", command, "--port", str(port)],
            cwd=folder,
            env=os.environ | {"MRC_HOME": str(folder / "home")},
            stdout=file,
            stderr=file,
            # A shell's background job ignores Ctrl+C, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    server = Server(port, process, folder / "home")
    try:
        for _ in range(600):
            assert process.poll() is None, log.read_text()
            try:
                httpx.get(server.url, trust_env=False)
                break
            except httpx.TransportError:
                time.sleep(0.2)
        yield server
        process.send_signal(signal.SIGINT)
        process.wait(60)  # Ctrl+C ends it, even with OKT's Java running.
        assert "Traceback" not in log.read_text(), log.read_text()
    finally:
        process.kill()


@pytest.fixture(scope="module")
def app(browser, reader, tmp_path_factory):
    with serving("app", tmp_path_factory.mktemp("app")) as server:
        yield server


@pytest.fixture
def serve_app(browser, tmp_path):
    """For a test that stops a server, and starts it again on the same port and files."""
    return partial(serving, "app", tmp_path)


@pytest.fixture(scope="module")
def demo(reader, tmp_path_factory):
    with serving("demo", tmp_path_factory.mktemp("demo")) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    executable = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not executable:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)
    rules = f"MAP {PUBLIC_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=executable, args=[f"--host-resolver-rules={rules}", "--no-proxy-server"]
        )


@pytest.fixture
def visit(browser):
    """Opens a link as a new visitor. The test fails on a console error or a request elsewhere."""
    contexts, faults = [], []

    def open_page(url, locale="en-US"):
        context = browser.new_context(locale=locale, reduced_motion="reduce")
        context.set_default_timeout(120_000)
        contexts.append(context)

        def check_request(request):
            asked = urlsplit(request.url)
            if asked.scheme not in ("data", "blob") and asked.netloc != urlsplit(url).netloc:
                faults.append(f"request to {request.url}")

        def check_message(message):
            # On a deep link Streamlit itself tries the page's path as the server's root, once.
            probe = re.search(r"/\w+/_stcore/(health|host-config)$", message.location["url"])
            if message.type == "error" and not probe:
                faults.append(f"{message.text} at {message.location['url']}")

        context.on("request", check_request)
        context.on("console", check_message)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page = context.new_page()
        page.goto(url)
        return page

    yield open_page
    seen = list(faults)  # Closing a page breaks its connections, which is no fault.
    for context in contexts:
        context.close()
    assert not seen
