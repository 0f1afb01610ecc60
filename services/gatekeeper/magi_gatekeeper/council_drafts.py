"""Reading a council that was sent over the API, exactly as a file of that name would be."""

import asyncio
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from magi_gatekeeper.council_files import load_councils
from magi_shared.contract.base import Frozen
from magi_shared.contract.councils import Council
from magi_shared.contract.errors import Refusal
from magi_shared.contract.request import CouncilName
from magi_shared.yaml_files import read_file


class _Draft(Frozen):
    name: CouncilName
    text: str


class _Named(Frozen):
    name: CouncilName | None = None


async def read_draft(sent: bytes) -> Council:
    return await asyncio.to_thread(_read, _Draft.model_validate_json(sent))


def _read(draft: _Draft) -> Council:
    with TemporaryDirectory(prefix="magi-council-") as folder:
        path = Path(folder, f"{draft.name}.yaml")
        path.write_text(draft.text, "utf-8")
        try:
            if (named := read_file(path, _Named).name) not in (None, draft.name):
                message = f"The file's `name` is {named}, and it is given for {draft.name}"
                raise Refusal("invalid_request", message)
            return next(each for each in load_councils(path.parent) if each.name == draft.name)
        except Refusal as refusal:
            raise Refusal(refusal.code, str(refusal).replace(folder + os.sep, "")) from None
