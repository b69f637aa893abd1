"""The judge, the standing audit, checks and reports."""
