import os
import shutil

import pytest


def need_libreoffice():
    """Skips the test where LibreOffice is absent, but never in CI."""
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not installed")
