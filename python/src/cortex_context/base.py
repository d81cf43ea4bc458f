"""What the generated models stand on."""

from pydantic import BaseModel, ConfigDict

#: An integer on the local runtime, a UUID on a team server.
Id = int | str


class Model(BaseModel):
    """Keeps the fields that a newer runtime adds."""

    model_config = ConfigDict(extra="allow", frozen=True, populate_by_name=True)
