"""What each field may hold, read from the SDK's own types so that no list of fields goes stale."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict

JSON_TYPES = (dict, list, str, int, float, bool, type(None))


@dataclass
class Shape:
    """All the forms that one value may take."""

    types: set[type] = field(default_factory=set)  # JSON types that need no closer look
    literals: list[object] = field(default_factory=list)
    item: "Shape | None" = None  # if it may be an array
    records: list[type] = field(default_factory=list)  # the TypedDicts that it may be
    # Several records are told apart by one key, such as "type".
    tag_key: str = "type"
    tagged: dict[str, type] = field(default_factory=dict)
    default_tag: str | None = None


@dataclass(frozen=True)
class Record:
    fields: dict[str, Shape]
    required: list[str]


@cache
def record_of(typed_dict: type) -> Record:
    """Read on first use: most requests meet a handful of the SDK's hundreds of types."""
    hints = get_type_hints(typed_dict, include_extras=True)
    return Record(
        fields={name: shape_of(hint) for name, hint in hints.items()},
        required=[name for name, hint in hints.items() if _is_required(hint)],
    )


def shape_of(annotation: Any) -> Shape:
    shape = Shape()
    for option in _options(annotation):
        origin: Any = get_origin(option) or option
        if origin is Literal:
            shape.literals += get_args(option)
        elif is_typeddict(option):
            shape.records.append(option)
        elif origin in (object, Any):
            shape.types.update(JSON_TYPES)
        elif origin in (dict, Mapping):
            shape.types.add(dict)
        elif get_args(option) and issubclass(origin, Iterable):
            shape.item = shape_of(get_args(option)[0])
        elif origin in JSON_TYPES:
            shape.types.update((float, int) if origin is float else (origin,))
    if len(shape.records) > 1:
        _index_by_tag(shape)
    return shape


def _is_required(hint: Any) -> bool:
    # The SDK's annotations are strings, which leaves `__required_keys__` empty.
    origin: object = get_origin(hint)
    return origin is Required


def _options(annotation: Any) -> Iterator[Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        for argument in arguments:
            yield from _options(argument)
    elif origin in (Required, NotRequired, Annotated):
        yield from _options(arguments[0])
    else:
        yield annotation


def _index_by_tag(shape: Shape) -> None:
    if all("role" in record.__annotations__ for record in shape.records):
        shape.tag_key = "role"
    for record in shape.records:
        hint = get_type_hints(record, include_extras=True).get(shape.tag_key)
        tags = [str(tag) for tag in shape_of(hint).literals]
        if not tags or shape.tagged.keys() & tags:
            shape.types.add(dict)  # nothing tells them apart, so any object passes
            return
        shape.tagged |= dict.fromkeys(tags, record)
        if not _is_required(hint):
            shape.default_tag = tags[0]
