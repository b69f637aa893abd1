"""A game's log as frames."""

LOG_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".log", ".txt")
