"""The fields of a proof's JSON object, and what each must be. Not part of the public package."""

from typing import Annotated, Any, TypeAlias

from pydantic import (
    BaseModel,
    ConfigDict,
    GetPydanticSchema,
    ValidationError,
    alias_generators,
)
from pydantic_core import CoreSchema, core_schema

from jiule.rules.cards import DECK


def _must_be(words: str, schema: CoreSchema) -> GetPydanticSchema:
    worded = core_schema.custom_error_schema(schema, "wrong", custom_error_message=words)
    return GetPydanticSchema(lambda *_: worded)


def _hex(length: int) -> GetPydanticSchema:
    digits = core_schema.str_schema(pattern=f"^[0-9a-fA-F]{{{2 * length}}}$", strict=True)
    decoded = core_schema.no_info_after_validator_function(bytes.fromhex, digits)
    return _must_be(f"{length} bytes in hex", decoded)


_WHOLE = core_schema.int_schema(ge=0, lt=2**64, strict=True)
_ASCII = core_schema.str_schema(pattern="^[[:ascii:]]{1,255}$", strict=True)

_Number: TypeAlias = Annotated[int, _must_be("a whole number from 0 to 2^64 - 1", _WHOLE)]
_Hash: TypeAlias = Annotated[bytes, _hex(32)]
_Signature: TypeAlias = Annotated[bytes, _hex(64)]


class _Beacon(BaseModel):
    chain: _Hash
    round: _Number
    signature: Annotated[bytes, _hex(48)]


class _Totals(BaseModel):
    shun: _Number
    tian: _Number
    dao: _Number
    bridge: _Number
    shun_corner: _Number
    dao_corner: _Number


class _Versioned(BaseModel):
    format: _Number


class ProofFields(BaseModel):
    """`ace_points` and `hands` are checked by the parsers that `jiule judge` uses too."""

    model_config = ConfigDict(alias_generator=alias_generators.to_camel)

    table_id: Annotated[str, _must_be("1 to 255 ASCII characters", _ASCII)]
    round: _Number
    ace_points: Any
    closes_at_ms: _Number
    previous: _Hash
    beacon: _Beacon | None
    commitment: _Hash
    commitment_signature: _Signature
    dealer_key: _Hash
    bet_count: _Number
    totals: _Totals
    bets_root: _Hash
    seal: _Hash
    seal_signature: _Signature
    seed: _Hash
    turned: Annotated[str, _must_be("one of the 32 cards", core_schema.literal_schema(list(DECK)))]
    hands: Any


def read_fields(value: object, known_format: int) -> ProofFields:
    """Raises ValueError with the name of the first field that is wrong."""
    try:
        if (found := _Versioned.model_validate(value).format) != known_format:
            raise ValueError(
                f"format {found} is not known; this program reads format {known_format}"
            )
        return ProofFields.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"])) or "a proof"
        said = {"missing": "is missing", "model_type": "must be a JSON object"}
        raise ValueError(f"{name} {said.get(first['type'], 'must be ' + first['msg'])}") from None
