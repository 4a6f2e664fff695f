"""An Office zip package: parts, content types and relationships. A part that is not changed keeps its bytes."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO
from urllib.parse import unquote

from lxml import etree
from lxml.etree import _Element as Element

from xlmodels.errors import InputError

TYPES = "[Content_Types].xml"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
Date = tuple[int, int, int, int, int, int]
UNDATED: Date = (1980, 1, 1, 0, 0, 0)
_BLOCK = 2**22
_UP_TO_LAST_ROW = re.compile(rb".*</(?:\w+:)?row>", re.DOTALL)


def parse(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, remove_comments=True))


def serialise(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def add(parent: Element, tag: str, **attributes: str) -> Element:
    """Append an element in its parent's namespace."""
    return etree.SubElement(parent, etree.QName(parent, tag), attributes)


def section(root: Element, tag: str, order: list[str]) -> Element:
    """The child `tag`. If it is missing, it is made at its place in the schema's `order`, on which Excel insists."""
    found = root.find(f"{{*}}{tag}")
    if found is None:
        earlier = [
            at
            for at, child in enumerate(root, 1)
            if etree.QName(child).localname in order[: order.index(tag)]
        ]
        root.insert(max(earlier, default=0), found := add(root, tag))
    return found


class Package:
    """Parts are named as in the zip, with no leading slash. The package itself is the part ""."""

    def __init__(self, content: bytes | IO[bytes]) -> None:
        self.zip = zipfile.ZipFile(io.BytesIO(content) if isinstance(content, bytes) else content)
        files = [member.filename for member in self.zip.infolist() if not member.is_dir()]
        self._parts: dict[str, Iterable[bytes] | None] = dict.fromkeys(files)  # None: as in the zip
        self._spelling = {unquote(part).lower(): part for part in self._parts}
        self._trees: dict[str, tuple[Element, bytes]] = {}

    def __contains__(self, part: str) -> bool:
        return part in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    @property
    def date(self) -> Date:
        return self.zip.getinfo(TYPES).date_time

    def blocks(self, part: str) -> Iterable[bytes]:
        """The part as it is now, a few megabytes at a time."""
        if part in self._trees:
            root, original = self._trees[part]
            if (changed := serialise(root)) != original:
                return [changed]
        return self._parts[part] or self._unzip(part)

    def read(self, part: str) -> bytes:
        return b"".join(self.blocks(part))

    def xml(self, part: str) -> Element:
        """The part as a tree. Changes to the tree are saved."""
        if part not in self._trees:
            root = parse(self.read(part))
            self._trees[part] = root, serialise(root)
        return self._trees[part][0]

    def write(self, part: str, blocks: Iterable[bytes]) -> None:
        self._parts[part] = blocks
        self._spelling[unquote(part).lower()] = part
        self._trees.pop(part, None)

    def create(self, like: str, content: bytes, content_type: str) -> str:
        """Add a part with a free name, numbered after the pattern of `like`."""
        stem, suffix = posixpath.splitext(like)
        names = (f"{stem.rstrip('0123456789')}{number}{suffix}" for number in count(1))
        part = next(name for name in names if self._spelling.get(name.lower()) not in self._parts)
        return self.place(part, content, content_type)

    def place(self, part: str, content: bytes, content_type: str) -> str:
        self.write(part, [content])
        if self.content_type(part) != content_type:
            self._forget_type(part)
            add(self.xml(TYPES), "Override", PartName=f"/{part}", ContentType=content_type)
        return part

    def content_type(self, part: str) -> str:
        types = {
            (entry.get("PartName") or entry.get("Extension")).lower(): entry
            for entry in self.xml(TYPES)
        }
        entry = types.get(f"/{part.lower()}", types.get(part.lower().rpartition(".")[2], {}))
        return entry.get("ContentType", "")

    def links(self, part: str, kind: str = "") -> list[tuple[Element, str]]:
        """The relationships from `part` to other parts, each with that part. `kind` is the end of their type."""
        found = []
        for link in self.xml(links_part(part)) if links_part(part) in self else ():
            path = posixpath.normpath(
                posixpath.join("/", posixpath.dirname(part), unquote(link.get("Target", "")))
            )
            target = self._spelling.get(path[1:].lower())
            if (
                target in self._parts
                and link.get("TargetMode") != "External"
                and link.get("Type", "").endswith(kind)
            ):
                found.append((link, target))
        return found

    def link(self, part: str, target: str, kind: str) -> str:
        """Relate `part`, which has relationships already, to `target`. Returns the new id."""
        links = self.xml(links_part(part))
        taken = {link.get("Id") for link in links}
        key = next(key for number in count(1) if (key := f"rId{number}") not in taken)
        add(links, "Relationship", Id=key, Type=f"{OFFICE}/{kind}", Target=relative(target, part))
        return key

    def unlink(self, part: str, target: str) -> None:
        """Cut the relationship, and remove every part that only it led to."""
        before = self.reachable(target)
        for link, linked in self.links(part):
            if linked == target:
                link.getparent().remove(link)
        for orphan in before - self.reachable(""):
            for name in (orphan, links_part(orphan)):
                self._forget_type(name)
                self._parts.pop(name, None)
                self._trees.pop(name, None)

    def reachable(self, part: str) -> set[str]:
        found, waiting = {part}, [part]
        while waiting:
            fresh = {target for _, target in self.links(waiting.pop())} - found
            found |= fresh
            waiting += fresh
        return found

    def to_bytes(self, date: Date = UNDATED) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            archive.writestr(zipfile.ZipInfo(TYPES, date), self.read(TYPES), zipfile.ZIP_DEFLATED)
            for part in self._parts:
                if part != TYPES:
                    with archive.open(part, "w") as member:
                        member.writelines(_limited(self.blocks(part)))
        return buffer.getvalue()

    def _unzip(self, part: str) -> Iterator[bytes]:
        with self.zip.open(part) as member:
            while block := member.read(_BLOCK):
                yield block

    def _forget_type(self, part: str) -> None:
        for entry in list(self.xml(TYPES)):
            if entry.get("PartName", "").lower() == f"/{part.lower()}":
                self.xml(TYPES).remove(entry)


def whole_rows(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same bytes of a sheet, cut only between rows."""
    rest = b""
    for block in blocks:
        rest += block
        if last := _UP_TO_LAST_ROW.match(rest):
            yield last[0]
            rest = rest[last.end() :]
        elif len(rest) > 16 * _BLOCK:
            raise zipfile.BadZipFile("no row is that long")
    yield rest


def _limited(blocks: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        if (size := size + len(block)) >= zipfile.ZIP64_LIMIT:
            raise InputError("A sheet would unzip to more than 2 GB. Use fewer rows or columns.")
        yield block


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def relative(target: str, part: str) -> str:
    return posixpath.relpath(f"/{target}", f"/{posixpath.dirname(part)}")
