"""Logs and metrics. No label grows with the number of cases."""

import logging
import sys
from typing import TextIO

import structlog
from prometheus_client import Counter, Gauge, Histogram
from structlog.typing import Processor

CASES = Counter("magi_cases", "Cases closed", ["mode", "status", "verdict"])
SPLITS = Counter("magi_splits", "Rulings on which the seats did not all agree")
SCREENINGS = Counter("magi_screenings", "Rulings that a policy looked at", ["council", "outcome"])
CASE_SECONDS = Histogram(
    "magi_case_seconds",
    "From a request being stored to its outcome",
    ["mode"],
    buckets=(0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 90, 180, 600),
)
VOTES = Counter("magi_votes", "Votes counted in a ruling", ["seat", "verdict"])
ABSTENTIONS = Counter("magi_abstentions", "Abstentions counted in a ruling", ["seat", "cause"])
MODEL_CALLS = Counter("magi_model_calls", "Tries at a model call", ["model", "outcome"])
CALLS_QUEUED = Gauge("magi_model_calls_queued", "Calls that wait for their turn", ["model"])
TOKENS = Counter("magi_tokens", "Tokens spent", ["agent", "model", "direction"])
COST = Counter("magi_cost_usd", "Spend on models whose price is known", ["agent", "model"])
REFUSALS = Counter("magi_refusals", "Requests refused", ["code"])
JOBS = Counter("magi_jobs", "Deliveries handled", ["queue", "outcome"])
WEBHOOKS = Counter("magi_webhooks", "Tries at sending a webhook", ["queue", "outcome"])
NOTIFICATIONS = Counter("magi_notifications", "Tries at telling people", ["channel", "outcome"])
QUEUE_LAG = Gauge("magi_queue_lag", "Messages that wait for a worker", ["queue"])
STREAMS = Gauge("magi_streams", "Open sockets, event streams and waiting requests")
STORE_USED = Gauge("magi_store_used_ratio", "The case log's size over MAGI_MAX_STORE_BYTES")
ARCHIVED = Counter("magi_archived_cases", "Cases moved to the archive")
ARCHIVE_FAILING = Gauge("magi_archive_failing", "1 if the judge's last try at moving cases failed")


def configure_logs(level: str, to: TextIO | None = None) -> None:
    """Write one JSON object a line, libraries' records included, to standard error by default."""
    stamps: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    handler = logging.StreamHandler(to or sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamps,
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                structlog.processors.JSONRenderer(),
            ],
        )
    )
    # Libraries stay at warning: below that they log requests, and so questions and keys.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("magi").setLevel(level.upper())
    structlog.configure(
        processors=[*stamps, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=lambda: logging.getLogger("magi"),
        wrapper_class=structlog.make_filtering_bound_logger(level),
    )
