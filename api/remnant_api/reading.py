"""Read a request's JSON or query into its type. This is the one place where input is cleaned, bounded and refused."""

import difflib
import json
import math
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from remnant_core import limits
from remnant_core.errors import Invalid, TooLarge, each
from remnant_core.text.clean import clean, is_storable
from remnant_core.times import parse_time

T = TypeVar("T")
_TOO_DEEP = f"The JSON is nested more than {limits.NESTING_DEPTH} levels deep."
_BATCH_FIELDS = ("episodes", "memories")
_type_info: Callable[[type], inspect.Type] = cache(inspect.type_info)


def read_json(body: bytes, kind: type[T]) -> T:
    """Takes UTF-8, -16 or -32, with or without a byte-order mark."""
    if body.count(b",") > limits.JSON_VALUES and _count_commas_outside_strings(body) > limits.JSON_VALUES:
        raise TooLarge(f"The JSON holds more than {limits.JSON_VALUES} values. Send it in smaller batches.")
    try:
        # Unlike msgspec, the standard library lets half a surrogate pair through, to be cleaned below.
        value = json.loads(body, strict=False)
    except RecursionError:
        raise Invalid(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        raise Invalid(f"The body is not JSON: {error.msg} (line {error.lineno}, column {error.colno}).") from None
    except UnicodeDecodeError as error:
        raise Invalid(f"The body is not UTF-8: byte {error.start} is invalid. Encode the JSON as UTF-8.") from None
    except ValueError:
        raise Invalid("The body holds a number with too many digits.") from None
    if not isinstance(value, dict):
        raise Invalid("The body must be a JSON object.")
    return read_value(value, kind)


def _count_commas_outside_strings(body: bytes) -> int:
    return b"".join(body.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2]).count(b",")


def read_value(value: dict[str, Any], kind: type[T]) -> T:
    result: T = _convert(_prepare(value, _type_info(kind), "", 1), kind)
    return result


def _convert(value: Any, kind: type) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        what, _, path = str(error).partition(" - at `$.")
        if missing := re.fullmatch(r"Object missing required field `(\w+)`", what):
            raise Invalid(f"The field {path.rstrip('`') + '.' if path else ''}{missing[1]} is required.") from None
        what = what.replace("of length >= 1", "that is not empty").replace("`", "'")
        raise Invalid(f"The field {path.rstrip('`')} is wrong: {what[0].lower()}{what[1:]}.") from None


def _prepare(value: Any, info: inspect.Type, path: str, depth: int) -> Any:
    """Mend ordinary variations, guided by the type. What is of the wrong shape is left for msgspec to name."""
    match info, value:
        case _, None:
            return None
        case inspect.Metadata(extra={"opaque": True}), str():
            if not is_storable(value):
                raise Invalid(f"The field {path} holds a NUL or half a surrogate pair. Ids are never altered.")
            return value
        case inspect.Metadata(type=inner), _:
            return _prepare(value, inner, path, depth)
        case inspect.UnionType(types=options), _:
            return _prepare(value, _option_for(value, options), path, depth)
        case inspect.StructType() as struct, dict():
            return _prepare_struct(value, struct, path, depth)
        case inspect.ListType(item_type=item, max_length=most), list():
            if most is not None and len(value) > most:
                raise Invalid(f"The field {path} has {len(value)} items, and the limit is {most}.")
            if path in _BATCH_FIELDS and isinstance(item, inspect.StructType):
                return each(value, lambda entry: _batch_item(entry, item))
            return [_prepare(entry, item, f"{path}[{index}]", depth + 1) for index, entry in enumerate(value)]
        case inspect.DateTimeType(), _:
            try:
                return parse_time(value)
            except Invalid as error:
                raise Invalid(f"The field {path} {error}") from None
        case inspect.EnumType(cls=choices), str():
            try:
                return choices(value.strip().lower())
            except ValueError:
                names = ", ".join(choice.value for choice in choices)
                raise Invalid(f"The field {path} must be one of: {names}.") from None
    return _prepare_free(value, path, depth)


def _batch_item(entry: Any, info: inspect.StructType) -> Any:
    if not isinstance(entry, dict):
        raise Invalid("Each item must be a JSON object.")
    # An item may nest as deeply in a batch as it may alone.
    return _convert(_prepare_struct(entry, info, "", 1), info.cls)


def _option_for(value: Any, options: tuple[inspect.Type, ...]) -> inspect.Type:
    shapes = (inspect.StructType, inspect.DictType) if isinstance(value, dict) else (inspect.ListType,)
    if isinstance(value, dict | list):
        return next((option for option in options if isinstance(_bare(option), shapes)), inspect.AnyType())
    return next(option for option in options if not isinstance(option, inspect.NoneType))


def _bare(info: inspect.Type) -> inspect.Type:
    return info.type if isinstance(info, inspect.Metadata) else info


def _prepare_struct(value: dict[str, Any], info: inspect.StructType, path: str, depth: int) -> dict[str, Any]:
    fields = {field.encode_name: field for field in info.fields}
    prepared, prefix = {}, f"{path}." if path else ""
    for name, entry in value.items():
        if (field := fields.get(name)) is None:
            if not info.forbid_unknown_fields:
                continue
            shown = clean(name[:80])
            close = difflib.get_close_matches(shown.lower(), fields, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"The fields are: {', '.join(fields)}."
            raise Invalid(f"Unknown field '{prefix}{shown}'. {advice}")
        # Many clients send null for what they leave out. A field with no default of its own takes null at its word.
        if entry is not None or (field.default is msgspec.NODEFAULT and field.default_factory is msgspec.NODEFAULT):
            prepared[name] = _prepare(entry, field.type, prefix + name, depth + 1)
    return prepared


def _prepare_free(value: Any, path: str, depth: int) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise Invalid(f"The field {path} holds NaN or an infinite number, which JSON does not have.")
    if isinstance(value, dict | list) and depth > limits.NESTING_DEPTH:
        raise Invalid(f"{_TOO_DEEP} Flatten the field {path}.")
    if isinstance(value, dict):
        return {clean(key): _prepare_free(entry, path, depth + 1) for key, entry in value.items()}
    if isinstance(value, list):
        return [_prepare_free(entry, path, depth + 1) for entry in value]
    return value
