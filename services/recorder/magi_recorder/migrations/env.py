"""Alembic runs this, on the connection and in the transaction that `schema.upgrade` gives it."""

from alembic import context

from magi_recorder.schema import VERSION_TABLE

context.configure(context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
