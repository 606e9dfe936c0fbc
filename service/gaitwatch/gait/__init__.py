"""Tracks to cycles, walks and signatures."""
