"""One installation at work: its gallery, cameras and workers. Knows nothing of HTTP."""
