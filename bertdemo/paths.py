"""Where the bundled files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries assets/ inside the package. A checkout and a Space keep it beside the package.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"
BUNDLED_MODEL = ASSETS / "model"
SAMPLES = ASSETS / "samples"

# Beside the weights in a model folder.
TRAINING_LOG = "training_log.json"
METRICS = "metrics.json"
