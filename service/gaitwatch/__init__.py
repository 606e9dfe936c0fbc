"""Real-time gait recognition for video clips and IP cameras."""

import os

# ONNX Runtime reports to its maker unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
