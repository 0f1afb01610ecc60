"""Exporting spans. This needs the `otel` extra, so only `tracing` imports it.

A case's trace id and root span id derive from the case's id. So services agree on them with no
headers, through restarts and redeliveries.
"""

import hashlib
from datetime import datetime

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Decision

from magi_shared.domain.case_state import Outcome


class _Ids(RandomIdGenerator):
    """The SDK takes a root span's ids from its generator, and in no other way."""

    root_of: str | None = None

    def generate_trace_id(self) -> int:
        return _ids(self.root_of)[0] if self.root_of else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return _ids(self.root_of)[1] if self.root_of else super().generate_span_id()


class Spans:
    """Spans are recorded once they are over, and hold nothing that a user or a model wrote."""

    def __init__(self, service: str) -> None:
        self._ids = _Ids()
        resource = Resource.create({SERVICE_NAME: f"magi-{service}"})
        self._provider = TracerProvider(resource=resource, id_generator=self._ids)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("magi")

    def job(self, case_id: str, queue: str, started_ns: int, outcome: str) -> None:
        span = self._tracer.start_span(
            queue,
            self._root(case_id),
            trace.SpanKind.CONSUMER,
            {"magi.case_id": case_id, "magi.outcome": outcome},
            start_time=started_ns,
        )
        if outcome == "failed":
            span.set_status(trace.StatusCode.ERROR)
        span.end()

    def case(self, outcome: Outcome) -> None:
        """The root, from the request being stored to its outcome."""
        result = outcome.result
        about = {
            "magi.case_id": result.case_id,
            "magi.mode": result.mode,
            "magi.status": result.status,
            "magi.verdict": result.final.verdict if result.final else "none",
        }
        self._ids.root_of = result.case_id
        span = self._tracer.start_span(
            "case", Context(), attributes=about, start_time=_nanoseconds(result.timestamp)
        )
        self._ids.root_of = None
        if result.error:
            span.set_status(trace.StatusCode.ERROR, result.error.code)
        span.end(_nanoseconds(outcome.ts))

    def _root(self, case_id: str) -> Context:
        trace_id, span_id = _ids(case_id)
        # A ratio sampler goes by the trace id, so every service keeps the same cases.
        decision = self._provider.sampler.should_sample(Context(), trace_id, "case").decision
        kept = decision is Decision.RECORD_AND_SAMPLE
        flags = trace.TraceFlags(trace.TraceFlags.SAMPLED if kept else 0)
        root = trace.SpanContext(trace_id, span_id, is_remote=True, trace_flags=flags)
        return trace.set_span_in_context(trace.NonRecordingSpan(root))


def _ids(case_id: str) -> tuple[int, int]:
    digest = hashlib.sha256(case_id.encode()).digest()
    return int.from_bytes(digest[:16]), int.from_bytes(digest[16:24])


def _nanoseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1e9)
