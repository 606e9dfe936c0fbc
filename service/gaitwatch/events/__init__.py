"""Delivers what cameras see to those who listen."""
