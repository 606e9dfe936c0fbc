"""The HTTP interface: parse, call, present."""
