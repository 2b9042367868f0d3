"""Libraries' reporting to their makers. They read these settings when they are imported."""

import os

_OPT_OUTS = {
    "OPENVINO_TELEMETRY_OPTOUT": "1",  # NNCF reports through the same package.
}


def turn_off_telemetry() -> None:
    os.environ.update(_OPT_OUTS)
