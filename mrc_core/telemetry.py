"""Libraries' reporting to their makers. They read these settings when they are imported.

Streamlit starts before this package does, so its setting is in `.streamlit/config.toml`.
"""

import os
import sys

_OPT_OUTS = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",  # Also for transformers and Gradio's client.
    "OPENVINO_TELEMETRY_OPTOUT": "1",  # NNCF reports through the same package.
}


def turn_off_telemetry() -> None:
    os.environ.update(_OPT_OUTS)
    if hub := sys.modules.get("huggingface_hub.constants"):  # The caller imported it first.
        vars(hub).update(HF_HUB_DISABLE_TELEMETRY=True)
