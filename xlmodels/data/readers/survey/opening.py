"""Opening a zipped workbook, unless its parts would expand past the limits."""

from collections.abc import Collection

from xlmodels.data.readers.limits import check_part
from xlmodels.data.readers.survey import ods
from xlmodels.data.readers.survey.surveyor import Surveyor
from xlmodels.data.readers.survey.xlsb import XlsbSurveyor
from xlmodels.data.readers.survey.xlsx import XlsxSurveyor
from xlmodels.xlsx.package import Package

_LOADED_WHOLE = (".xml", ".rels", "Strings.bin")


def open_zipped(content: bytes, file_name: str) -> Surveyor:
    """The surveyor for an .xlsx, .xlsm, .xlsb or .ods file, whatever its name."""
    package = Package(content)
    if ods.CONTENT in package:
        _check_parts(package, file_name, sheets=[ods.CONTENT])
        return ods.OdsSurveyor(package)

    # The relationships tell which parts are sheets, so they are checked before the rest.
    for part in package.zip.infolist():
        if part.filename.endswith(".rels"):
            check_part(file_name, part, is_sheet=False)
    main = package.linked("", "/officeDocument")[0]
    _check_parts(package, file_name, sheets=package.linked(main, "/worksheet"))

    is_binary = main.lower().endswith(".bin")
    return XlsbSurveyor(package, main) if is_binary else XlsxSurveyor(content)


def _check_parts(package: Package, file_name: str, sheets: Collection[str]) -> None:
    for part in package.zip.infolist():
        is_sheet = part.filename in sheets
        check_part(file_name, part, is_sheet)
        if not is_sheet and part.filename.endswith(_LOADED_WHOLE):
            # This fails if the part is longer than it claims, where calamine would read on.
            package.read(part.filename)
