"""A script that calls cells through xlwings' real UDF server, as the add-in does on Windows.

pywin32 is faked, which is why this needs a process of its own. The calls come as JSON on stdin. The
replies, and the names of the modules that were imported, go to stdout.
"""

import ctypes
import datetime
import json
import sys
from unittest.mock import MagicMock

PYWIN32_MODULES = [
    "pythoncom",
    "pywintypes",
    "win32api",
    "win32com",
    "win32com.client",
    "win32com.server",
    "win32com.server.dispatcher",
    "win32com.server.policy",
    "win32com.server.util",
    "win32con",
    "win32event",
    "win32gui",
    "win32process",
    "win32timezone",
]


def fake_pywin32():
    for name in PYWIN32_MODULES:
        sys.modules[name] = MagicMock()
    sys.modules["pywintypes"].TimeType = datetime.datetime
    sys.modules["win32com"].server.util.unwrap.side_effect = ValueError
    sys.modules["pythoncom"].__file__ = ""
    ctypes.oledll = ctypes.windll = ctypes.PyDLL = MagicMock()


def start_server():
    """xlwings is imported only here, since pywin32 must be faked first."""
    import xlwings
    from xlwings import _xlwindows, com_server, udfs

    # What xlwings' __init__ does on Windows.
    xlwings.engines.add(xlwings.Engine(impl=_xlwindows.engine))
    xlwings.func = udfs.xlfunc
    xlwings.arg = udfs.xlarg
    xlwings.ret = udfs.xlret
    _xlwindows.Apps.cleanup = None  # at exit it would look for Excel processes
    return com_server.XLPython()


if __name__ == "__main__":
    sys.modules.update(pandas=None, matplotlib=None)  # as the add-in's command line does
    fake_pywin32()
    server = start_server()
    replies = [server.CallUDF("xlmodels.addin.server", *call) for call in json.load(sys.stdin)]
    imported = [name for name, module in sys.modules.items() if module]
    json.dump({"replies": replies, "modules": imported}, sys.stdout)
