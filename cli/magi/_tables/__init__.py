"""Users' tables, read and written a row at a time: CSV, XLSX, JSON Lines and JSON."""
