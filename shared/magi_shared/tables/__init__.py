"""Reading and writing CSV, XLSX and JSON Lines."""
