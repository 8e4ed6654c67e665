"""The method on plain arrays; nothing here knows AnnData, pandas or R."""
