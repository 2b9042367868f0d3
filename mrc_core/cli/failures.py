"""One line for a failure that is no bug of ours. It imports little, so that it can run first."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mrc_core.errors import MrcError

# PyTorch, OpenVINO and the system's loader raise no MemoryError.
_NO_MEMORY = re.compile(
    r"(can't|cannot|failed to) allocate|out of memory|bad_alloc|failed to map segment", re.I
)


@contextmanager
def one_line_failures() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        causes = list(_causes(error))
        # Typer turns Ctrl+C into a silent exit, and an extension's import into an ImportError.
        if any(isinstance(cause, KeyboardInterrupt) for cause in causes):
            print("mrc: Interrupted.", file=sys.stderr)
            sys.exit(130)
        if any(map(_is_out_of_memory, causes)):
            sys.exit("mrc: Out of memory. Close other programs, or use a smaller input or batch.")
        if isinstance(error, MrcError | OSError):
            sys.exit(f"mrc: {' '.join(str(error).splitlines())}")
        raise


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__context__


def _is_out_of_memory(error: BaseException) -> bool:
    native = isinstance(error, RuntimeError | ImportError)
    return isinstance(error, MemoryError) or (native and bool(_NO_MEMORY.search(str(error))))
