"""A child process that calls functions for us. Arguments and results are JSON values.

It is a plain subprocess that speaks JSON lines. multiprocessing would run the user's script again,
and forking is not safe under Streamlit's threads.
"""

import contextlib
import faulthandler
import json
import math
import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

import psutil

from mrc_core.errors import MrcError, first_line

KILLED = "out of memory?"  # What a child that ends without a reply is taken to have said.

_POLL_SECONDS = 0.05


class Worker:
    def __init__(self, **variables: str) -> None:
        # The child must find this package also where it is not installed, as on a Space.
        paths = [*filter(None, sys.path), Path(__file__).resolve().parents[1]]
        self.process = psutil.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | variables | {"PYTHONPATH": os.pathsep.join(map(str, paths))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        # Windows cannot wait on a pipe with a timeout.
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def call(
        self, function: str, *arguments: Any, seconds: float = math.inf, memory: float = math.inf
    ) -> Any:
        """The result of `module:name`, or the `MrcError` that it raises.

        Any other failure is a `ChildProcessError`, and a limit that is passed a `TimeoutError`
        or a `MemoryError`. Stop the worker after those.
        """
        request = json.dumps([seconds, function, arguments], default=str)
        with contextlib.suppress(OSError):  # If it has died, the empty reply says so.
            self.process.stdin.write(request.encode() + b"\n")
            self.process.stdin.flush()
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                line = self._replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if self.memory() > memory:
                    raise MemoryError from None
                continue
            reply = json.loads(line) if line else {"crash": KILLED}
            if "crash" in reply:
                raise ChildProcessError(reply["crash"])
            if "error" in reply:
                raise MrcError(reply["error"])
            return reply["result"]
        raise TimeoutError

    def memory(self) -> int:
        with contextlib.suppress(psutil.Error):
            return sum(process.memory_info().rss for process in self._family())
        return 0

    def stop(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in self._family():
                process.kill()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        self.process.wait()
        self._listener.join(1)

    def _family(self) -> list[psutil.Process]:
        """In a virtual environment on Windows, python.exe only launches the interpreter."""
        return [*(self.process.children() if os.name == "nt" else ()), self.process]

    def _listen(self) -> None:
        with self.process.stdout as replies:
            for line in replies:
                if line.endswith(b"\n"):
                    self._replies.put(line)
        self._replies.put(b"")


def hide_modules(*names: str) -> None:
    """From now on, this process takes them for not installed."""
    sys.modules.update(dict.fromkeys(names))  # type: ignore[arg-type]


def _serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    for request in requests:
        seconds, function, arguments = json.loads(request)
        if seconds < math.inf:  # Ends a hung worker whose parent was killed.
            faulthandler.dump_traceback_later(seconds + 5, exit=True)
        try:
            reply = {"result": resolve_name(function)(*arguments)}
        except MrcError as error:
            reply = {"error": str(error)}
        except Exception as error:
            reply = {"crash": first_line(error)}
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.flush()
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not mix with the replies.
    _serve(sys.stdin.buffer, _channel)
