"""`magi`, with a judge that is wrong on purpose, to show that the checks can fail.

It counts an abstention as an approval, and closes every tenth case twice.
"""

from unittest.mock import patch

from nats.aio.msg import Msg

from magi._cli.main import main
from magi_judge.closing import Closing
from magi_judge.ruling import decide
from magi_shared.bus import subjects
from magi_shared.contract.request import Rule
from magi_shared.contract.result import VoteCount


def lenient(rule: Rule, count: VoteCount) -> str:
    approve = count.approve + count.abstain
    return decide(rule, VoteCount(approve=approve, reject=count.reject, abstain=0))


class Stuttering(Closing):
    async def close(self, message: Msg) -> None:
        await super().close(message)
        case_id = subjects.case_id_in(message.subject)
        if case_id.endswith("0") and (
            closed := await self._bus.log.last(subjects.case(case_id, "closed"))
        ):
            await self._bus.js.publish(closed.subject, closed.data)


if __name__ == "__main__":
    with (
        patch("magi_judge.ruling.decide", lenient),
        patch("magi_judge.closing.Closing", Stuttering),
    ):
        main()
