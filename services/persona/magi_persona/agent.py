"""An agent is a YAML file. This is its format."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from magi_persona.tiny import Lens
from magi_shared.contract.base import Strict
from magi_shared.contract.model_spec import ModelName, canonical
from magi_shared.contract.request import Filled
from magi_shared.contract.seats import COUNCIL
from magi_shared.settings import Settings

Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$"),
    AfterValidator(str.upper),
]


class Agent(Strict):
    version: Literal[1] = 1
    name: Name
    role: Filled
    role_description: Filled
    model: ModelName | None = None
    base_url: str | None = None
    api_key_env: str | None = Field(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    tiny: Lens | None = None

    @property
    def title(self) -> str:
        return next((seat.name for seat in COUNCIL if seat.agent == self.name), self.name)

    def falls_back(self, settings: Settings) -> bool:
        """No model is set for it, so the tiny local one stands in."""
        return not (self.model or settings.chosen_model())

    def allowed_models(self, settings: Settings) -> tuple[str, ...]:
        """What a request may choose. The agent's own model comes first."""
        fallback = canonical("local") if self.falls_back(settings) else None
        named = (self.model, settings.chosen_model(), fallback, *settings.models)
        return tuple(dict.fromkeys(filter(None, named)))
