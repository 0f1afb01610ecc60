"""The SQL read model: the only code that touches the database."""
