"""Changes that clear findings, each of which has been tried."""
