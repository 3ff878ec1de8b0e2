"""Time the product beside a plain Gradio and `transformers` demo: `python -m tests.benchmarks [PART ...]`."""

import sys
from importlib import import_module

USUAL_PARTS = ("in_process", "in_browser", "under_load", "commands", "training")
PARTS = (*USUAL_PARTS, "soak")

if __name__ == "__main__":
    parts = sys.argv[1:] or USUAL_PARTS
    if not set(parts) <= set(PARTS):
        sys.exit(f"Choose from {', '.join(PARTS)}.")
    for part in parts:
        import_module(f"tests.benchmarks.{part}").run()
