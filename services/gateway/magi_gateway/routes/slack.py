"""Where Slack sends a click on a button. Its signature stands in for a key."""

from fastapi import APIRouter, BackgroundTasks, Request, Response

from magi_gateway.application import slack_clicks
from magi_gateway.routes.dependencies import TheService

router = APIRouter(prefix="/api/v1", include_in_schema=False)


@router.post("/slack/clicks")
async def click(request: Request, service: TheService, afterwards: BackgroundTasks) -> Response:
    """Slack shows any other status than 200 as a fault, so a person's refusal is sent apart."""
    timestamp = request.headers.get("X-Slack-Request-Timestamp", "")
    signature = request.headers.get("X-Slack-Signature", "")
    clicked = slack_clicks.verified(service.settings, await request.body(), timestamp, signature)
    if words := await slack_clicks.take(service, clicked, signature):
        afterwards.add_task(slack_clicks.tell_clicker, clicked, words)
    return Response()
