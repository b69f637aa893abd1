"""The judge, the standing and walking audits, fixes, checks and reports."""
