"""What today's services do with a case that a later release stored."""

import json

import pytest

from magi import MagiError
from magi_shared.bus import subjects
from magi_shared.contract.later_keys import NeedsUpgrade
from magi_shared.contract.request import Request, new_id
from magi_shared.domain.case_state import Claim


def claim_for(request):
    ids = dict.fromkeys(("case_id", "conversation_id"), new_id())
    return Claim(**ids, owner="local", request=request, request_sha256=request.sha256())


def test_a_later_key_that_is_not_used_is_not_stored():
    claim = claim_for(Request(question="Ship it?", background=False))
    for stored in (claim.model_dump_json(), claim.opened_event().model_dump_json()):
        assert "background" not in stored
        assert "needs" not in stored


def test_how_soon_it_is_wanted_is_no_part_of_what_is_asked():
    assert Request(question="Go?", background=True).sha256() == Request(question="Go?").sha256()


async def test_a_case_with_an_unknown_key_can_be_read_and_is_not_worked_on(deploy):
    magi = await deploy("gatekeeper", "persona", "judge", "gateway")
    proposed = (await magi.client.ask("Ship it? [CASPER:reject]", on_split="human")).proposed
    claim = claim_for(Request(question="Pay?")).put_to_person("split", "", proposed=proposed)
    stored = json.loads(claim.model_dump_json()) | {"needs": ["request.quorum"]}
    stored["request"] |= {"quorum": 2, "agent_configs": {"casper": {"mood": "stern"}}}
    await magi.bus.log.append(subjects.state(claim.case_id, "claim"), json.dumps(stored).encode())

    assert (await magi.client.result(claim.case_id)).question == "Pay?"
    with pytest.raises(NeedsUpgrade):
        await magi.bus.cases.open_claim(claim.case_id)
    ruling = {"verdict": "approve", "reason": "Fine"}
    refused = await magi.http.post(f"/api/v1/cases/{claim.case_id}/ruling", json=ruling)
    assert (refused.status_code, "too old for request.quorum" in refused.text) == (503, True)
    with pytest.raises(MagiError, match="unknown field 'quorum'"):
        await magi.client.ask("Pay?", quorum=2)
