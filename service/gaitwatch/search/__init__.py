"""Searches recorded footage for the person in a reference clip, with no service."""
