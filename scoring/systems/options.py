"""Each adapter declares its options as a class, which both checks them and explains them."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from scoring.errors import InputError


class AdapterOptions(BaseModel):
    """Values may come as text, from a form or the command line."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        if not isinstance(given, Mapping):
            raise InputError("Give the options as names with values.")
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            problem = error.errors()[0]
            name = repr(str(problem["loc"][0])[:40]) if problem["loc"] else "given"
            if problem["type"] in ("extra_forbidden", "invalid_key"):
                known = ", ".join(cls.model_fields) or "none"
                raise InputError(f"This adapter has no option {name}. Its options are: {known}.") from None
            # The value stays out of the message, in case it is a key in the wrong box.
            raise InputError(f"The option {name} is wrong: {problem['msg'].removeprefix('Value error, ')}.") from None
