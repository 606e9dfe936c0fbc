"""A typed client for a running service. Its answers are the models of `gaitwatch.schema`."""

from gaitwatch.client.client import Client

__all__ = ["Client"]
