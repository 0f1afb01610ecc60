"""What `magi rule` and `magi overrule` do."""

from magi._cli.actions.cases import path_of
from magi._cli.session.connect import connect
from magi._cli.views.output import show_result, show_unfinished
from magi._client import answer_fields
from magi_shared.contract.pending import Unfinished
from magi_shared.contract.result import Result
from magi_shared.settings import Settings


async def decide(
    settings: Settings, case_id: str, route: str, verdict: str | None, reason: str, as_json: bool
) -> None:
    path, fields = f"{path_of(case_id)}/{route}", answer_fields(verdict, reason)
    # It takes a judge to close what has been decided.
    async with connect(settings, ["judge"]) as gateway:
        response = await gateway.api.request("POST", path, json=fields)
        if response.status_code == 202:
            show_unfinished(Unfinished.model_validate_json(response.content), as_json)
            return
        result = Result.model_validate_json(response.content)
        result = await gateway.client.wait(result.case_id) if gateway.own else result
    show_result(result, "json" if as_json else "text")
