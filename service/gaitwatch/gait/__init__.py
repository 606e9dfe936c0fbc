"""Tracks to gait cycles and walks."""
