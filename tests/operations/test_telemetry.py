import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from magi_shared import tracing
from magi_shared.contract.errors import Refusal


async def test_metric_series_do_not_grow_with_the_number_of_cases(magi):
    async def labels_after(*case_ids):
        for case_id in case_ids:
            await magi.client.ask("Ship it?", case_id=case_id, conversation_id=case_id)
            await magi.http.get(f"/api/v1/cases/{case_id}-missing")
        families = text_string_to_metric_families((await magi.http.get("/metrics")).text)
        # Which outcomes a queue has met depends on timing. There are four.
        return {
            (sample.name, *sorted(sample.labels.items() - outcomes))
            for family in families
            for sample in family.samples
        }

    outcomes = {("outcome", name) for name in ("done", "later", "failed", "handed_back")}
    before = await labels_after("series-a", "series-b")
    after = await labels_after(*(f"series-{n}" for n in range(5)))
    assert ("magi_votes_total", ("seat", "CASPER-3"), ("verdict", "approve")) in before
    assert after == before
    assert "series-" not in repr(after)


def test_traces_need_their_extra_only_when_they_are_on(monkeypatch):
    monkeypatch.setitem(sys.modules, "magi_shared.spans", None)
    assert tracing.spans() is None
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1")
    with pytest.raises(Refusal, match=r"magi-council\[otel\]"):
        tracing.spans()
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")
    with pytest.raises(Refusal, match="http/protobuf"):
        tracing.spans()
