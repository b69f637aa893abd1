"""Plumbing that knows nothing of scenes: errors, files, JSON values, tables and the worker process."""
