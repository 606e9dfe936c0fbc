"""One installation at work: its use cases, gallery and cameras. Knows nothing of HTTP."""
