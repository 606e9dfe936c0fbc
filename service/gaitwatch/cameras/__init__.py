"""Camera workers and their supervision."""
