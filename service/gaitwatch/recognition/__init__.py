"""Signatures to decisions. No I/O."""
