"""Logging goes to stderr, because stdout carries the protocol. Log kinds and counts, never page text or values."""

import logging
import sys

lazy import structlog

lazy from surefoot.core.masking import mask_data

_minimum_level = logging.WARNING


def set_log_level(level: str) -> None:
    global _minimum_level
    _minimum_level = logging.getLevelNamesMapping()[level.upper()]


def log_event(level: str, name: str, **fields: object) -> None:
    if logging.getLevelNamesMapping()[level.upper()] < _minimum_level:
        return
    processors: list[structlog.typing.Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.KeyValueRenderer(key_order=["timestamp", "level", "event"]),
    ]
    getattr(structlog.wrap_logger(structlog.PrintLogger(sys.stderr), processors), level)(name, **mask_data(fields))
