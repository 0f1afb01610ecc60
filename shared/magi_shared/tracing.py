"""OpenTelemetry traces, one for each case. Off unless an OTLP endpoint is set."""

import os
from functools import cache
from typing import TYPE_CHECKING

import structlog

from magi_shared.contract.errors import Refusal, quote

if TYPE_CHECKING:
    from magi_shared.spans import Spans


def spans() -> "Spans | None":
    """Where the service that is starting records its spans."""
    if not _variable("ENDPOINT"):
        return None
    if (protocol := _variable("PROTOCOL")) not in ("", "http/protobuf"):
        raise Refusal(
            "invalid_request",
            f"OTEL_EXPORTER_OTLP_PROTOCOL is {quote(protocol)}, and MAGI sends http/protobuf. "
            "Unset it, and name the collector's HTTP port, usually 4318",
        )
    return _spans_of(structlog.contextvars.get_contextvars().get("service", "command"))


def _variable(name: str) -> str:
    specific, general = f"OTEL_EXPORTER_OTLP_TRACES_{name}", f"OTEL_EXPORTER_OTLP_{name}"
    return (os.environ.get(specific) or os.environ.get(general, "")).strip()


@cache
def _spans_of(service: str) -> "Spans":
    try:
        from magi_shared.spans import Spans
    except ImportError:
        raise Refusal(
            "invalid_request",
            "OTEL_EXPORTER_OTLP_ENDPOINT is set, and traces need the `otel` extra. "
            "Install magi-council[otel], or unset the variable",
        ) from None
    return Spans(service)
