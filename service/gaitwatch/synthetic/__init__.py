"""Rendered walkers, for the demo, tests and training."""
