"""The page's own style and scripts, and Plotly's."""

from importlib.resources import files
from pathlib import Path

PLOTLY = Path(str(files("plotly") / "package_data" / "plotly.min.js"))


def static(*names: str) -> str:
    return "\n".join((Path(__file__).parent / "static" / name).read_text(encoding="utf-8") for name in names)
