"""Starting a workbook from a template."""

from pathlib import Path

from xlmodels.examples.templates import TEMPLATES, template_bytes
from xlmodels.names import match
from xlmodels.workbook.output import save_new


def new(template: str, path: Path) -> None:
    save_new(template_bytes(match(template, TEMPLATES, "template")), path)
