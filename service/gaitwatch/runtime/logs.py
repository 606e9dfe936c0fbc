"""One line for each record: JSON for machines, or text at a terminal."""

import logging
import sys

import structlog


def start_logging(chosen_format: str | None) -> None:
    as_text = chosen_format == "text" if chosen_format else sys.stderr.isatty()
    renderer = structlog.processors.LogfmtRenderer(key_order=["timestamp", "level", "event"]) if as_text else None
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.contextvars.merge_contextvars,
                structlog.stdlib.ExtraAdder(),
                structlog.stdlib.add_log_level,
                structlog.processors.TimeStamper("iso"),
                structlog.processors.format_exc_info,
            ],
            processor=renderer or structlog.processors.JSONRenderer(),
        )
    )
    logging.basicConfig(handlers=[handler])
    logging.getLogger("gaitwatch").setLevel(logging.INFO)
