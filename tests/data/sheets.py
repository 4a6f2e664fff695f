"""Simulated beam tests, and ways to save them."""

import csv
import zipfile

import numpy as np
import openpyxl

HEADER = ["Specimen", "b", "d", "fc", "V"]


def beams(count=24, seed=0):
    random = np.random.default_rng(seed)
    rows = []
    for number in range(1, count + 1):
        b = int(random.choice([150, 200, 300]))
        d = int(random.integers(200, 900))
        fc = round(random.uniform(20, 60), 1)
        shear = round(b * d * fc**0.5 * random.uniform(0.8, 1.2) / 6000, 2)
        rows.append([f"B{number}", b, d, fc, shear])
    return rows


def workbook(path, rows=None, merge=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Data": rows}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
    for area in merge:
        sheet.merge_cells(area)
    book.save(path)
    return path


def text_file(path, rows, delimiter=",", encoding="utf-8"):
    """With rows of one length, as Excel saves them."""
    width = max(map(len, rows), default=0)
    rows = [[*row, *[None] * (width - len(row))] if row else [] for row in rows]
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def rewrite(path, change, part="xl/worksheets/sheet1.xml"):
    """Pass the bytes of one part of a package through `change`."""
    parts = parts_of(path)
    parts[part] = change(parts[part])
    return package(path, parts)


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def package(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path
