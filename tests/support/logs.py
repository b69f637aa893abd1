"""Runs as the text of a log, and such text as a run."""

from pathlib import Path

from probe_studio.runs.logs.columns import guess_columns
from probe_studio.runs.logs.reading import log_format, logged_frames
from probe_studio.runs.logs.table import table_of
from probe_studio.scene.units import METRES
from tests.support.playing import measured_run

COLUMNS = ("frame", "time", "x", "y", "vx", "vy", "grounded", "move", "jump")


def text_of(columns, rows):
    return "".join(f"{','.join(map(str, row))}\n" for row in [columns, *rows])


def log_of(run, columns=COLUMNS):
    fields = (
        run.frames[name].tolist()
        for name in ("number", "time", "position", "velocity", "grounded", "move", "jump")
    )
    rows = (
        dict(zip(COLUMNS, (number, time, *position, *velocity, *rest), strict=True))
        for number, time, position, velocity, *rest in zip(*fields, strict=True)
    )
    return text_of(columns, [[row[name] for name in columns] for row in rows])


def read(text, setup):
    table = table_of(Path("run.csv"), text, [])
    reading = log_format(table, guess_columns(table), METRES)
    return measured_run(setup, logged_frames(table, reading, setup.scene, []))
