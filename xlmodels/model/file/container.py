"""The model file: a zip of `model.json` and raw little-endian arrays.

The dataclasses' annotations are the schema. Loading builds only what an annotation allows at that place, and each
class checks its own invariants, so no content can name code to run. Renaming a stored class or field changes the
format: raise VERSION, and migrate older documents in `unpack`.
"""

import io
import json
import math
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from xlmodels.errors import InputError
from xlmodels.model.arrays import Floats, Ints, require

FORMAT = "xlmodel"
VERSION = 1
MOST_BYTES = 512 * 2**20
_DTYPES = {Floats: "<f8", Ints: "<i8"}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
    OverflowError,
)
_hints = cache(get_type_hints)
T = TypeVar("T")


def pack(model: object) -> bytes:
    """The same model always gives the same bytes."""
    members: dict[str, bytes] = {}
    document = {"format": FORMAT, "version": VERSION, "model": _plain(model, members)}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {
            "model.json": json.dumps(document, allow_nan=False).encode(),
            **members,
        }.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 0
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack(content: bytes, kind: type[T]) -> T:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require(
                sum(member.file_size for member in archive.infolist()) <= MOST_BYTES,
                "at most 512 MB",
            )
            require(
                all(member.compress_type in (0, 8) for member in archive.infolist()),
                "deflated members",
            )
            members = {
                member.filename: archive.open(member).read(member.file_size)
                for member in archive.infolist()
            }
        document = json.loads(members.pop("model.json"))
        require(document["format"] == FORMAT and document["version"] >= 1, "the xlmodel format")
        if document["version"] <= VERSION:
            return _build(document["model"], kind, members)
    except _DAMAGE as error:
        raise InputError(f"This is not an xlmodels model, or it is damaged ({error}).") from error
    raise InputError("This model was saved by a later xlmodels. Upgrade xlmodels to open it.")


def _plain(value: Any, members: dict[str, bytes]) -> Any:
    if is_dataclass(value):
        content = {
            field.name: _plain(getattr(value, field.name), members) for field in fields(value)
        }
        return {"type": type(value).__name__, **content}
    if isinstance(value, np.ndarray):
        name = f"arrays/{len(members)}"
        dtype = _DTYPES[Floats if value.dtype.kind == "f" else Ints]
        members[name] = value.astype(dtype).tobytes(
            order="F"
        )  # a column repeats itself, so it deflates well
        return {"type": dtype, "shape": value.shape, "member": name}
    if isinstance(value, dict):
        return {key: _plain(item, members) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item, members) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def _build(value: Any, hint: Any, members: dict[str, bytes]) -> Any:
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    for option in options:
        origin, arguments = get_origin(option), get_args(option)
        if isinstance(value, dict):
            if origin is dict:
                return {key: _build(item, arguments[1], members) for key, item in value.items()}
            if option in _DTYPES and value["type"] == _DTYPES[option]:
                return np.frombuffer(members.pop(value["member"]), value["type"]).reshape(
                    value["shape"], order="F"
                )
            if (
                isinstance(option, type)
                and is_dataclass(option)
                and value["type"] == option.__name__
            ):
                hints = _hints(option)
                return option(**{name: _build(value[name], hints[name], members) for name in hints})
        elif origin is tuple and isinstance(value, list):
            return tuple(_build(item, arguments[0], members) for item in value)
        elif type(value) is option or (origin is Literal and value in arguments):
            return value
        elif option is float and (type(value) is int or value in ("inf", "-inf")):
            return float(value)
    raise ValueError(f"unexpected {str(value)[:40]}")
