"""Installing for one user, by copying files. Excel need not run, and nothing of xlwings' own add-in is touched."""

import locale
import os
import sys
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from xlmodels.addin.build.bridge import SCRIPT
from xlmodels.addin.build.xlam import addin_bytes, xlwings_file
from xlmodels.errors import InputError
from xlmodels.files import replace_file

_ON_A_MAC = "On a Mac the ribbon works, but the XM_ functions do not: use the formulas on a study's Calculator sheet."


@dataclass(frozen=True)
class Places:
    """Where Excel and xlwings' VBA look. Only a Mac has a `script`."""

    addin: Path
    settings: Path
    script: Path | None = None


def places(platform: str = sys.platform) -> Places:
    home = Path.home()
    if platform == "win32":
        roaming = Path(os.environ.get("APPDATA", home / "AppData/Roaming"))
        return Places(
            roaming / "Microsoft/Excel/XLSTART/xlmodels.xlam", home / ".xlmodels/xlmodels.conf"
        )
    if platform == "darwin":
        office = home / "Library/Group Containers/UBF8T346G9.Office"
        return Places(
            office / "User Content.localized/Startup.localized/Excel/xlmodels.xlam",
            home / "Library/Containers/com.microsoft.Excel/Data/xlmodels.conf",
            home / "Library/Application Scripts/com.microsoft.Excel" / SCRIPT,
        )
    raise InputError(
        "The add-in needs Excel for Windows or for Mac. Everything else in xlmodels works here."
    )


def install(platform: str = sys.platform) -> list[str]:
    where = places(platform)
    lines = []
    for path, content in _contents(where).items():
        if not _holds(path, content):
            replace_file(path, content)
        lines.append(f"Installed {path}")
    lines += [text for ok, text in _connection(where) if not ok]
    return [
        *lines,
        "Restart Excel to see the xlmodels tab.",
        *([_ON_A_MAC] if where.script else []),
    ]


def uninstall(platform: str = sys.platform) -> list[str]:
    where = places(platform)
    found = [path for path in (where.addin, where.settings, where.script) if path and path.exists()]
    for path in found:
        try:
            path.unlink()
        except OSError as error:
            raise InputError(f"Cannot remove {path}. Quit Excel, then try again.") from error
    return [f"Removed {path}" for path in found] or ["The add-in is not installed."]


def doctor(platform: str = sys.platform) -> list[tuple[bool, str]]:
    """Whether each part is as it should be, and if not, what to do."""
    where = places(platform)
    findings = [(True, f"Python is {sys.executable}, with xlwings {version('xlwings')}.")]
    for path, content in _contents(where).items():
        ok = _holds(path, content)
        fault = "is for another Python or another version" if path.exists() else "is missing"
        advice = f"{fault}. Quit Excel, then run: xlmodels addin install"
        findings.append((ok, f"{path} {'is up to date.' if ok else advice}"))
    return findings + _connection(where) + ([(True, _ON_A_MAC)] if where.script else [])


def _contents(where: Places) -> dict[Path, bytes]:
    """The add-in comes first: it is the file that an open Excel locks, and then nothing else is changed."""
    key = "INTERPRETER_MAC" if where.script else "INTERPRETER_WIN"
    try:
        # VBA reads text files in the system's code page.
        settings = f'"{key}","{sys.executable}"{os.linesep}'.encode(locale.getencoding())
    except UnicodeEncodeError as error:
        raise InputError(
            f"Excel cannot start {sys.executable}. Use a Python whose path has plain letters."
        ) from error
    contents = {where.addin: addin_bytes(), where.settings: settings}
    if where.script:
        contents[where.script] = xlwings_file(
            f"xlwings-{version('xlwings')}.applescript"
        ).read_bytes()
    return contents


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _connection(where: Places) -> list[tuple[bool, str]]:
    """What xlwings needs in order to reach Excel."""
    module, package = ("appscript", "appscript") if where.script else ("win32com", "pywin32")
    found = find_spec(module) is not None
    findings = [
        (
            found,
            f"{package} is installed."
            if found
            else f"{package} is missing. Run: pip install {package}",
        )
    ]
    if not where.script:
        library = f"xlwings64-{version('xlwings')}.dll"
        found = any((folder / library).is_file() for folder in Path(sys.executable).parents[:2])
        advice = "is not beside Python, so the XM_ functions cannot start. Install xlmodels in a virtual environment."
        findings.append((found, f"{library} {'is beside Python.' if found else advice}"))
    return findings
