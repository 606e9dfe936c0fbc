"""Files, uploads and streams to timestamped frames."""
