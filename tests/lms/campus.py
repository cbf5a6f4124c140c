"""The sample class, in which everybody earns a different total, and ways to export it."""

import csv
import io
import json
import re
import zipfile
from pathlib import Path

from grader.lms.export import export
from grader.lms.grid import id_key
from grader.lms.sheet import read_sheet
from grader.lms.systems import FORMATS
from tests.course.classroom import CONDITIONING, STEPS, put, script

SAMPLES = Path(__file__).with_name("samples")
SETTINGS = """\
timezone = "Europe/Paris"

[assignments.essay]
language = "fr"
exercises = ["momentum"]
points = 10
questions = { large_beta = 4 }

[assignments.quiz]
exercises = ["conditioning", "steps_to_shrink", "sgd"]
points = { conditioning = 5, steps_to_shrink = 3, sgd = 2 }
"""
TERM = """\
timezone = "Europe/Paris"
late = { percent_per_day = 10, max_percent = 50 }

[assignments.week5]
exercises = ["inverse_time"]

[assignments.week4]
exercises = ["inverse_time", "newton_leaves"]
points = { inverse_time = 10, newton_leaves = 30 }
due = 2026-12-10T23:59:00+01:00
"""
LATE_POLICY = "due = 2026-10-05T23:59:00\nlate = { percent_per_day = 10 }\n"
SGD = "def sgd(g, p, eta, state, t):\n    return p - eta * g, None\n"
WORK = {
    "elefevre": script(CONDITIONING, STEPS, SGD),
    "sobrien": script(CONDITIONING, STEPS),
    "jl_dupont": script(CONDITIONING, SGD),
    "mmartin": script(CONDITIONING),
    "mmartin2": script(STEPS),
    "xwang": script(SGD),
}
OUT_OF_20 = dict(zip(WORK, ["20.00", "16.00", "14.00", "10.00", "6.00", "4.00"], strict=True))
NAMESAKES = "brightspace-73004,mmartin\nbrightspace-73005,mmartin2\n"


def members(sample):
    return (SAMPLES / f"{sample}.txt").read_text(encoding="utf-8").splitlines()


def as_notebook(code):
    cell = {"cell_type": "code", "metadata": {}, "source": code}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})


def download(sample):
    """Every list has the students in the order of WORK. An earlier attempt is worth nothing."""
    answers = iter(WORK.values())
    return {
        name: as_notebook("" if re.search("10-03|Oct 3", name) else next(answers))
        if name.endswith(".ipynb")
        else ""
        for name in members(sample)
    }


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def zip_bytes(files):
    return zipped(io.BytesIO(), files).getvalue()


def unzipped(folder, files):
    for name, content in files.items():
        put(folder / name, content)
    return folder


def sample_text(name):
    return (SAMPLES / f"{name}.csv").read_text(encoding="utf-8-sig")


def parse(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


def spell(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def exported(course, folder, sheet, name="quiz", mapping=None, **options):
    """The rows of `sheet` (its text or its bytes), once the export in folder/out is imported."""
    path = put(folder / "sheet.csv", sheet)
    mapping = mapping and put(folder / "mapping.csv", mapping)
    export(course, name, path, folder / "out", mapping=mapping, **options)
    return imported(path, uploaded(folder))


def uploaded(folder):
    return parse((folder / "out" / "sheet.csv").read_bytes().decode("utf-8-sig"))


def imported(path, upload):
    """As an LMS does it: each cell goes to the row with that id and the column with that title."""
    sheet = read_sheet(path, FORMATS)
    header, *rows = upload
    ids = [header.index(sheet.header[column]) for column in sheet.columns["id"]]
    by_id = {id_key(row.id): row for row in sheet.students}
    for cells in rows:
        if key := next(filter(None, (cells[column] for column in ids)), ""):
            for title, cell in zip(header, cells, strict=True):
                by_id[id_key(key)].cells[sheet.header.index(title)] = cell
    return [sheet.header, *(row.cells for row in sheet.preamble + sheet.students)]


def column(rows, title):
    return [row[rows[0].index(title)] for row in rows[1:]]


def pages(folder):
    with zipfile.ZipFile(folder / "out" / "feedback.zip") as archive:
        return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}
