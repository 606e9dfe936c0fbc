"""Real-time gait recognition for video clips and IP cameras.

`find_walks`, `search_footage` and `walk_features` need no service; `Client` talks to a running one.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gaitwatch.client import Client
    from gaitwatch.evaluation.features import walk_features
    from gaitwatch.pipeline.recording import find_walks
    from gaitwatch.search.run import search_footage

__all__ = ["Client", "find_walks", "search_footage", "walk_features"]
_HOMES = {
    "Client": "gaitwatch.client",
    "find_walks": "gaitwatch.pipeline.recording",
    "search_footage": "gaitwatch.search.run",
    "walk_features": "gaitwatch.evaluation.features",
}

# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def __getattr__(name: str) -> Any:
    """Imports on first use, so that a client loads no decoder."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name]), name)
