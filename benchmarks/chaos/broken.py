"""`magi`, wrong on purpose, to show that the checks can fail.

Its judge counts an abstention as an approval, and closes every tenth case twice. Its agents forget
that an approved call has been started. Its gateway takes one person for two, and
reserves nothing under a cap.
"""

import secrets
from collections.abc import Mapping
from unittest.mock import patch

from nats.aio.msg import Msg

from magi._cli.main import main
from magi_gateway.application.signing import Agreed
from magi_gateway.auth.caller import Caller
from magi_judge.closing import Closing
from magi_shared.bus import subjects
from magi_shared.contract.councils import Council
from magi_shared.domain.ballots.yes_no import decide


def lenient(council: Council, cast: Mapping[str, str]) -> str:
    return decide(
        council, {seat: said.replace("abstain", "approve") for seat, said in cast.items()}
    )


class Stuttering(Closing):
    async def close(self, message: Msg) -> None:
        await super().close(message)
        case_id = subjects.case_id_in(message.subject)
        if case_id.endswith("0") and (
            closed := await self._bus.log.last(subjects.case(case_id, "closed"))
        ):
            await self._bus.js.publish(closed.subject, closed.data)


def forgetful(case_id: str, token: str) -> str:
    return subjects.work(case_id, f"ran.{secrets.token_hex()}")


async def hasty(_: object, caller: Caller, *said: str | None, refuses: bool) -> Agreed:
    return Agreed(caller.person, said[-1])


async def unreserved(*_: object) -> None:
    pass


if __name__ == "__main__":
    with (
        patch("magi_shared.domain.ballots.yes_no.decide", lenient),
        patch("magi_judge.closing.Closing", Stuttering),
        patch("magi_shared.bus.subjects.ran", forgetful),
        patch("magi_gateway.application.human_decisions.sign", hasty),
        patch("magi_shared.admission.daily_caps.DailyCaps.reserve", unreserved),
    ):
        main()
