"""Runs the stages from frames to signatures, for clips and cameras alike."""
