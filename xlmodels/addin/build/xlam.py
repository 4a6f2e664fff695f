"""Builds xlmodels.xlam from our text sources and the add-in template of the installed xlwings."""

import io
import zipfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from pyopenvba import ExcelFile, VBAModuleKind

from xlmodels.addin.build import sources
from xlmodels.addin.build.bridge import bridge_source
from xlmodels.errors import InputError
from xlmodels.files import replace_file


def build(out: Path) -> None:
    if out.suffix.lower() != ".xlam":
        raise InputError(f"Give the add-in a name that ends in .xlam, not '{out.name}'.")
    replace_file(out, addin_bytes())


def addin_bytes() -> bytes:
    """The same sources and the same xlwings always give the same bytes."""
    with (
        TemporaryDirectory() as folder,
        ExcelFile(xlwings_file("quickstart_addin_ribbon.xlam")) as template,
    ):
        bridge = bridge_source(template.get_module("xlwings"), version("xlwings"))
        project = template.vba_project()
        project.delete_module("RibbonMyAddin")
        project.delete_module("xlwings")
        for file_name, text in ({"XlwingsBridge.cls": bridge} | sources.modules()).items():
            name, suffix = file_name.split(".")
            text = text.replace("\n", "\r\n")
            if name in template.module_names():
                template.set_module(name, text)
            else:
                project.add_module(
                    name,
                    text,
                    kind=VBAModuleKind.standard if suffix == "bas" else VBAModuleKind.other,
                )
        template.save(built := Path(folder, "xlmodels.xlam"))
        return _with_ribbon(built)


def xlwings_file(name: str) -> Path:
    """A file of the installed xlwings, found without importing it: on Windows, that would start COM."""
    spec = find_spec("xlwings")
    if spec is None or spec.origin is None:
        raise InputError("xlwings is not installed in this Python. Install xlmodels again.")
    return Path(spec.origin).with_name(name)


def _with_ribbon(addin: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(addin) as before, zipfile.ZipFile(buffer, "w") as after:
        ribbon = before.getinfo("customUI/customUI.xml")
        for member in before.infolist():
            content = sources.ribbon().encode() if member is ribbon else before.read(member)
            after.writestr(zipfile.ZipInfo(member.filename), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
