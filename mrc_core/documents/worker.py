"""Running parsers apart, so that one that hangs, crashes or eats memory costs only its file."""

import atexit
import os
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from mrc_core import limits
from mrc_core.errors import MrcError, first_line
from mrc_core.worker import Worker

_idle: dict[int, Worker] = {}  # By process ID: a forked child must not share its parent's.


def run_apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """Threads that call at once get a worker each, and one is kept for the next call."""
    worker = _idle.pop(os.getpid(), None)
    if worker and worker.process.poll() is not None:
        worker.stop()
        worker = None
    worker = worker or Worker()
    seconds, memory = limits.MAX_PARSE_SECONDS, limits.MAX_PARSE_BYTES
    job = f"{__name__}:_parse", f"{function.__module__}:{function.__name__}", *arguments
    answered = False
    try:
        result = worker.call(*job, seconds=seconds, memory=memory)
        answered = True
        return result
    except MrcError:
        answered = True
        raise
    except TimeoutError:
        raise MrcError(f"reading it took more than the limit of {seconds:g} seconds.") from None
    except MemoryError:
        raise _out_of_memory() from None
    except ChildProcessError:
        raise MrcError("the parser crashed on this file; it may be damaged.") from None
    finally:
        reusable = answered and worker.memory() <= memory / 3
        if not reusable or _idle.setdefault(os.getpid(), worker) is not worker:
            worker.stop()


@atexit.register
def _stop_idle() -> None:
    if worker := _idle.pop(os.getpid(), None):
        worker.stop()


def _out_of_memory() -> MrcError:
    megabytes = limits.MAX_PARSE_BYTES // 2**20
    return MrcError(f"reading it takes more than the limit of {megabytes:,} MB of memory.")


def _parse(function: str, *arguments: Any) -> Any:
    """This runs in the worker."""
    try:
        return resolve_name(function)(*arguments)
    except MrcError:
        raise
    except MemoryError:
        raise _out_of_memory() from None
    except ImportError as error:
        raise MrcError(f"a library for this format is missing ({first_line(error)}).") from error
    except Exception as error:  # Libraries raise anything on a damaged file.
        raise MrcError(f"the file is damaged or cut off ({first_line(error)}).") from error
