"""A game's log as frames."""

from probe_studio.runs.logs.columns import REQUIRED, ROLES, characters_in, column_naming, guess_columns
from probe_studio.runs.logs.fitting import best_fit, described, misfit
from probe_studio.runs.logs.reading import (
    LogFormat,
    anchors_of,
    clock_note,
    frames_in,
    log_format,
    logged_frames,
    sample_frames,
)

__all__ = [
    "REQUIRED",
    "ROLES",
    "LogFormat",
    "anchors_of",
    "best_fit",
    "characters_in",
    "clock_note",
    "column_naming",
    "described",
    "frames_in",
    "guess_columns",
    "log_format",
    "logged_frames",
    "misfit",
    "sample_frames",
]
