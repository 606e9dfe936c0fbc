"""Frames to tracks: a scene segments windows, a detector finds people in them, and a tracker follows each."""
