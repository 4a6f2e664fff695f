"""Dataclasses as JSON and raw arrays, and back.

The dataclasses' annotations are the schema. Reading builds only what an annotation allows at that
place, and each class checks its own invariants, so no content can name code to run.
"""

import math
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from xlmodels.arrays import Floats, Ints

Members = dict[str, bytes]  # the arrays, by their names in the zip

_DTYPES = {Floats: "<f8", Ints: "<i8"}
_ORDER: Literal["F"] = "F"  # by columns: a column repeats itself, so it deflates well
_INFINITIES = ("inf", "-inf")  # JSON has no number for them
_annotations = cache(get_type_hints)


def to_json(value: Any, members: Members) -> Any:
    """`value` as plain JSON data. Its arrays are added to `members`."""
    if is_dataclass(value):
        names = [field.name for field in fields(value)]
        content = {name: to_json(getattr(value, name), members) for name in names}
        return {"type": type(value).__name__, **content}
    if isinstance(value, np.ndarray):
        name = f"arrays/{len(members)}"
        dtype = _DTYPES[Floats if value.dtype.kind == "f" else Ints]
        members[name] = value.astype(dtype).tobytes(order=_ORDER)
        return {"type": dtype, "shape": value.shape, "member": name}
    if isinstance(value, dict):
        return {key: to_json(item, members) for key, item in value.items()}
    if isinstance(value, tuple):
        return [to_json(item, members) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def from_json(value: Any, annotation: Any, members: Members) -> Any:
    """What `value` stands for, if `annotation` allows it. Each member can be used only once."""
    is_union = get_origin(annotation) in (Union, UnionType)
    for kind in get_args(annotation) if is_union else [annotation]:
        if _is_of_kind(value, kind):
            return _build(value, kind, members)
    raise ValueError(f"unexpected {str(value)[:40]}")


def _is_of_kind(value: Any, kind: Any) -> bool:
    origin = get_origin(kind)
    if isinstance(value, dict):
        tag = _DTYPES.get(kind) or (is_dataclass(kind) and getattr(kind, "__name__", None))
        return origin is dict or (bool(tag) and value["type"] == tag)
    if isinstance(value, list):
        return origin is tuple
    if origin is Literal:
        return value in get_args(kind)
    return type(value) is kind or (kind is float and (type(value) is int or value in _INFINITIES))


def _build(value: Any, kind: Any, members: Members) -> Any:
    if kind in _DTYPES:
        array = np.frombuffer(members.pop(value["member"]), value["type"])
        return array.reshape(value["shape"], order=_ORDER)
    if get_origin(kind) is dict:
        _, item_kind = get_args(kind)
        return {key: from_json(item, item_kind, members) for key, item in value.items()}
    if get_origin(kind) is tuple:
        item_kind, _ = get_args(kind)
        return tuple(from_json(item, item_kind, members) for item in value)
    if isinstance(value, dict):
        annotations = _annotations(kind).items()
        return kind(**{name: from_json(value[name], each, members) for name, each in annotations})
    return float(value) if kind is float else value
