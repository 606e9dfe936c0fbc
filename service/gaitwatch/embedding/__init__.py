"""Walks to signatures, through the population model."""
