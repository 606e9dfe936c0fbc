"""Rebuilds the shipped weights from rendered walkers. See models/README.md."""
