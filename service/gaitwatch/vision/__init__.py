"""Frames to background, silhouettes and tracks."""
