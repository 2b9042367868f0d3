"""Run inside an empty network namespace: use the product one way, and count attempts to leave.

The kernel counts them, so those of native libraries and child processes are seen too.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

QUESTION = "상표권 존속기간은 몇 년인가요?"
PORT = 8501
WARM_SECONDS = 20  # Some libraries report only after a while.


def attempts():
    """Packets with no route, and those to a port where nothing listens, as a local DNS stub's."""
    lines = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    counts = {
        names[0].rstrip(":") + name: value
        for names, values in zip(lines[::2], lines[1::2], strict=True)
        for name, value in zip(names, values, strict=True)
    }
    if (six := Path("/proc/net/snmp6")).exists():
        counts |= dict(map(str.split, six.read_text().splitlines()))
    watched = "IpOutNoRoutes", "Ip6OutNoRoutes", "UdpNoPorts", "Udp6NoPorts"
    return sum(int(counts.get(name, 0)) for name in watched)


def start_loopback():
    """While it is down, our own address has no route either, which shows that counting works."""
    with socket.socket() as probe:
        probe.connect_ex(("127.0.0.1", PORT))
        assert attempts(), "this kernel does not count"
        fcntl.ioctl(probe, 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS, IFF_UP.


def command():
    from mrc_core.__main__ import main

    sys.argv = ["mrc", "ask", QUESTION]
    with suppress(SystemExit):
        main()
    time.sleep(WARM_SECONDS)


def api():
    import huggingface_hub.constants  # As a caller's program may, before ours.

    from mrc_core import Consultant

    print(Consultant().ask(QUESTION)[0].sentence)
    assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
    time.sleep(WARM_SECONDS)


def app():
    from streamlit.proto.BackMsg_pb2 import BackMsg
    from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
    from websockets.sync.client import connect

    def run(request):
        """Send what a browser would, and give the elements of the page."""
        server.send(request.SerializeToString())
        elements = []
        while (message := ForwardMsg.FromString(server.recv())).WhichOneof("type") != (
            "script_finished"
        ):
            assert not message.new_session.config.gather_usage_stats
            if message.HasField("navigation"):  # Or the next request would be a change of page.
                request.rerun_script.page_script_hash = message.navigation.page_script_hash
            if kind := message.delta.new_element.WhichOneof("type"):
                elements.append(getattr(message.delta.new_element, kind))
        return elements

    with (
        serving("app"),
        connect(
            f"ws://127.0.0.1:{PORT}/_stcore/stream", ping_interval=None, max_size=None
        ) as server,
    ):
        request = BackMsg(rerun_script={})
        for element in run(request):
            if getattr(element, "id", "").endswith("-question"):
                request.rerun_script.widget_states.widgets.add(id=element.id, string_value=QUESTION)
            elif getattr(element, "is_form_submitter", False):
                request.rerun_script.widget_states.widgets.add(id=element.id, trigger_value=True)
        explorer = BackMsg(rerun_script={"page_name": "Tokenizer_explorer"})
        print(*(getattr(element, "body", "") for element in run(request) + run(explorer)))


def demo():
    import httpx

    with serving("demo"):
        for name, data in ("ask", [QUESTION, None]), ("tokenize", ["특허심판원에 낸다", "XLM-R"]):
            url = f"http://127.0.0.1:{PORT}/gradio_api/call/{name}"
            event = httpx.post(url, json={"data": data}, timeout=None).json()["event_id"]
            reply = httpx.get(f"{url}/{event}", timeout=None).text
            print(json.loads(reply.rpartition("data: ")[2]))


@contextmanager
def serving(name):
    words = [sys.executable, "-m", "mrc_core", name, "--host", "127.0.0.1", "--port", str(PORT)]
    with subprocess.Popen(words) as process:
        try:
            while process.poll() is None:
                time.sleep(0.5)
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", PORT)):
                        break
            yield
            time.sleep(WARM_SECONDS)
        finally:
            process.kill()


if __name__ == "__main__":
    start_loopback()
    before = attempts()
    {"command": command, "api": api, "app": app, "demo": demo}[sys.argv[1]]()
    print(f"\n{attempts() - before} attempts")
