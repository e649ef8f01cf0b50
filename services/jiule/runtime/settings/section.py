"""What the sections of the settings file are built from."""

from typing import Annotated, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from jiule.rules.room import Coins

Seconds: TypeAlias = Annotated[float, Field(ge=0.01, le=86_400)]
Chips: TypeAlias = Annotated[list[Coins], Field(min_length=1, max_length=6)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)
