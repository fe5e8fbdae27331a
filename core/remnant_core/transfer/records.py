"""Read one line of an export, and refuse what the write routes would never have let into a log. Pure."""

from datetime import datetime
from typing import Any
from uuid import UUID

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from remnant_core import limits
from remnant_core.agents.describe import Described
from remnant_core.auth.tenant import Tenant
from remnant_core.episodes.payloads import Written
from remnant_core.errors import Invalid
from remnant_core.facts.slots import slot_key
from remnant_core.facts.statements import EVENT_TYPES, Assertion, Body, Retraction
from remnant_core.fields import check_metadata
from remnant_core.log.events import EventType
from remnant_core.scopes import Address, Scope
from remnant_core.text.clean import is_storable
from remnant_core.times import parse_time
from remnant_core.transfer import lines
from remnant_core.transfer.lines import End, ErasedIds, EventLine, Header, Wording

_PLAIN: dict[str, type[Header | ErasedIds | End]] = {lines.HEADER: Header, lines.ERASED: ErasedIds, lines.END: End}
_DEEPEST = limits.NESTING_DEPTH + 4  # metadata lies a few levels down in a line
_UNSET = UUID(int=0)


class Record(Struct, frozen=True):
    """An event to import."""

    type: EventType
    id: UUID
    recorded_at: datetime
    payload: Struct
    wording: Wording | None = None  # of a statement's slot
    retrieval_count: int = 0


Line = Header | ErasedIds | End | Record


def read_line(text: bytes) -> Line:
    try:
        return read_fields(msgspec.json.decode(text))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Invalid("This is not JSON in UTF-8.") from None


def read_fields(fields: object) -> Line:
    kind = fields.get("type") if isinstance(fields, dict) else None
    if not isinstance(fields, dict) or not isinstance(kind, str) or kind not in {*_PLAIN, *lines.PAYLOADS}:
        raise Invalid("This is not a line of a Remnant export: its type is missing or unknown.")
    if kind == lines.HEADER and fields.get("version") not in range(1, lines.VERSION + 1):
        raise Invalid(
            f"This export's version is not one that this build reads (up to {lines.VERSION}). Upgrade Remnant."
        )
    try:
        return msgspec.convert(fields, _PLAIN[kind]) if kind in _PLAIN else _record(fields)
    except msgspec.ValidationError as error:
        raise Invalid(f"This {kind} line is wrong: {error}.") from None


def _record(fields: dict[str, Any]) -> Record:
    line = msgspec.convert(fields, EventLine)
    _check_values(line, fields, "", 0)
    kind, given = lines.PAYLOADS[line.type], line.payload
    if kind in EVENT_TYPES and isinstance(given.get("filed"), dict):
        given = given | {"filed": given["filed"] | {"slot_id": _UNSET}}
        given |= {"value_id": _UNSET} if kind is Assertion or (kind is Retraction and line.value) else {}
    payload = msgspec.convert(given, kind)
    _check_values(payload, given, "payload", 0)
    _check_payload(payload)
    wording = Wording.of(payload) if isinstance(payload, Assertion) else line.value or line.slot
    if kind in EVENT_TYPES and wording is None:
        raise Invalid("The field slot is required, or else value.")
    event_type = lines.MARKS.get(line.type) or EventType(line.type)
    return Record(event_type, line.id, line.recorded_at, payload, wording, line.retrieval_count)


def _check_values(value: object, given: Any, path: str, depth: int) -> None:
    """`given` is the JSON that the value was made from."""
    if depth > _DEEPEST:
        raise Invalid(f"The field {path} is nested too deeply.")
    match value:
        case str() if not is_storable(value):
            raise Invalid(f"The field {path} holds a NUL or half a surrogate pair.")
        case datetime():
            try:
                if value.tzinfo is None:
                    raise Invalid("has no offset.")
                parse_time(value.isoformat())
            except Invalid as error:
                raise Invalid(f"The field {path} {error}") from None
        case Struct():
            for name, entry in given.items():
                if name not in value.__struct_fields__:
                    raise Invalid(f"Unknown field '{path}.{name[:80]}'.")
                _check_values(getattr(value, name), entry, f"{path}.{name}".lstrip("."), depth + 1)
        case dict() if path != "payload":  # that is checked once it has its type
            for name, entry in value.items():
                _check_values(name, name, path, depth)
                _check_values(entry, entry, path, depth + 1)
        case list() | tuple():
            for entry, source in zip(value, given, strict=True):
                _check_values(entry, source, path, depth + 1)


def _check_payload(payload: Struct) -> None:
    if isinstance(payload, Described):
        _check_address(Address(agent_id=payload.agent_id), Scope.AGENT)
    elif isinstance(payload, Written):
        _check_address(payload.address, payload.scope)
        check_metadata(payload.metadata)
        if not all(0 <= part.start <= part.end <= len(payload.content) for part in payload.parts):
            raise Invalid("The field payload.parts has a span that lies outside the content.")
    elif isinstance(payload, Assertion):
        _check_address(payload.filed.address, payload.filed.scope)
        check_metadata(payload.metadata)
        if not 0 < len(payload.fact.strip()) <= limits.FACT_CHARS:
            raise Invalid(f"The field payload.fact must have 1 to {limits.FACT_CHARS} characters.")
        if not (0 <= payload.confidence <= 1 and 0 <= payload.importance <= 1):
            raise Invalid("The fields payload.confidence and payload.importance must lie between 0 and 1.")
    elif isinstance(payload, Body):
        _check_address(payload.filed.address, payload.filed.scope, shortest=0)


def _check_address(address: Address, scope: Scope, shortest: int = 1) -> None:
    address.audience(scope)
    for name, value in msgspec.structs.asdict(address).items():
        if value is not None and not shortest <= len(value) <= limits.ID_CHARS:
            raise Invalid(f"The field {name} must have 1 to {limits.ID_CHARS} characters.")


def filed_in(tenant: Tenant, record: Record) -> Record:
    """A statement, with this tenant's ids for its slot and value."""
    body, words = record.payload, record.wording
    if not isinstance(body, Body) or words is None:
        return record
    audience_id = tenant.audience_id(body.filed.address, body.filed.scope)
    key = slot_key(tenant, audience_id, words.fact, words.subject, words.predicate, words.object)
    body = replace(body, filed=replace(body.filed, slot_id=key.slot_id))
    if isinstance(body, Assertion | Retraction) and body.value_id is not None:
        body = replace(body, value_id=key.value_id)
    return replace(record, payload=body)
