"""The inbox's items, and the handoffs, activity and spend of agents."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("magi_cases", sa.Column("parent_case_id", _ID))
    op.create_table(
        "magi_items",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("id", _ID, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("created", _MOMENT, nullable=False),
        sa.Column("about", sa.Text),
        sa.Column("amount", sa.Double),
        sa.Column("currency", sa.Text),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.Column("words", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "magi_handoffs",
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("case_id", _ID, nullable=False),
        sa.Column("seat", sa.Text, nullable=False),
        sa.Column("round", sa.Integer, nullable=False),
        sa.Column("from_agent", sa.Text, nullable=False),
        sa.Column("to_agent", sa.Text, nullable=False),
        sa.Column("intent", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("stage", sa.Text, nullable=False),
        sa.Column("result", sa.JSON),
        sa.Column("created", _MOMENT, nullable=False),
        sa.Column("started", _MOMENT),
        sa.Column("ended", _MOMENT),
        sa.Column("deadline", _MOMENT, nullable=False),
    )
    op.create_table(
        "magi_activity",
        sa.Column("seq", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("ts", _MOMENT, nullable=False),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("sender", sa.Text),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("case_id", _ID),
        sa.Column("item_id", sa.Text),
        sa.Column("text", sa.JSON, nullable=False),
    )
    op.create_table(
        "magi_ledger",
        sa.Column("case_id", _ID, primary_key=True),
        sa.Column("seat", sa.Text, primary_key=True),
        sa.Column("round", sa.Integer, primary_key=True),
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("owner", sa.Text),
        sa.Column("agent", sa.Text, nullable=False),
        sa.Column("model", sa.Text),
        sa.Column("input_tokens", sa.BigInteger, nullable=False),
        sa.Column("output_tokens", sa.BigInteger, nullable=False),
        sa.Column("cost_usd", sa.Double),
    )
    for table, name, columns in (
        ("magi_cases", "parent", ["parent_case_id"]),
        ("magi_items", "time", ["kind", "created", "id"]),
        ("magi_items", "owner", ["owner", "kind", "created", "id"]),
        ("magi_handoffs", "case", ["case_id"]),
        ("magi_handoffs", "status", ["status", "seq"]),
        ("magi_activity", "case", ["case_id"]),
        ("magi_ledger", "day", ["day"]),
    ):
        op.create_index(f"{table}_by_{name}", table, columns)
    # The new tables are filled from the start of the log.
    op.execute("UPDATE magi_bookmark SET seq = 0, subject = '', sha256 = ''")
