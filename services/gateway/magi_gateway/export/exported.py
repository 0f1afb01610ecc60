"""A case as it is exported."""

from pydantic import Field, JsonValue

from magi_shared.contract.result import Result


class Exported(Result):
    context: JsonValue = Field(
        None, exclude_if=lambda context: context is None, description="Only where it is asked for"
    )
