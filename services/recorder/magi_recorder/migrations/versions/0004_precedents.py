"""Precedents and their vectors, and who decided each case."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("magi_cases", sa.Column("decided_by", sa.Text))
    op.create_table(
        "magi_precedents",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("council", sa.Text),
        *(
            sa.Column(name, sa.BigInteger)
            for name in ("seq", "owner_key", "group_key", "words_key")
        ),
        sa.Column("answer", sa.JSON),
        sa.Column("sampled", sa.Boolean),
        sa.Column("whole", sa.Boolean),
        sa.Column("model", sa.Text),
        sa.Column("body", sa.LargeBinary),
        sa.Column("vector", sa.LargeBinary),
    )
    op.create_index("magi_precedents_by_revision", "magi_precedents", ["revision"])
    op.create_index("magi_precedents_by_owner", "magi_precedents", ["council", "owner_key", "seq"])
    op.create_index("magi_precedents_by_model", "magi_precedents", ["council", "model", "seq"])
    bookmark = op.create_table(
        "magi_precedent_bookmark",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("seq", sa.BigInteger, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
    )
    op.bulk_insert(bookmark, [{"id": 1, "seq": 0, "sha256": "", "revision": 0}])
    # Who decided the earlier cases is filled in from the start of the log.
    op.execute("UPDATE magi_bookmark SET seq = 0, subject = '', sha256 = ''")
