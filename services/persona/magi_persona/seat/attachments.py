"""A request's attachments, as a model is given them."""

from magi_shared.domain.case_state import Claim
from magi_shared.models.vocabulary import Attachment, ModelFailure
from magi_shared.stores.connection import Bus


async def attachments_of(bus: Bus, claim: Claim) -> list[Attachment]:
    found = []
    for id in dict.fromkeys(claim.request.attachments if claim.request else ()):
        if not (attached := await bus.attachments.find(id)):
            raise ModelFailure("unavailable", f"The attachment {id} is gone. Upload it again.")
        data = await bus.attachments.read(attached)
        found.append(Attachment(attached.name, attached.media_type, data))
    return found
