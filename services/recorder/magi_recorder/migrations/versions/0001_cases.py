"""The cases, and the bookmark in the log."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    by_byte = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.create_table(
        "magi_cases",
        sa.Column("case_id", by_byte, primary_key=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("conversation_id", sa.Text, nullable=False),
        sa.Column("mode", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("timestamp", sa.DateTime(timezone=True), nullable=False),
        sa.Column("verdict", sa.Text),
        sa.Column("split", sa.Boolean),
        sa.Column("cost_usd", sa.Double),
        sa.Column("question", sa.JSON, nullable=False),
        sa.Column("words", sa.LargeBinary, nullable=False),
    )
    leading = {name: [name] for name in ("owner", "mode", "status", "verdict", "split")}
    leading |= {"time": [], "conversation": ["conversation_id", "owner"]}
    for name, columns in leading.items():
        op.create_index(f"magi_cases_by_{name}", "magi_cases", [*columns, "timestamp", "case_id"])
    bookmark = op.create_table(
        "magi_bookmark",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("seq", sa.BigInteger, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
    )
    op.bulk_insert(bookmark, [{"id": 1, "seq": 0, "subject": "", "sha256": ""}])
