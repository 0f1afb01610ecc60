"""The tools by which an agent reads and changes the records in the database."""
