"""A case's council, its choice, its metadata and any overruling."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("magi_cases", sa.Column("council", sa.Text))
    op.add_column("magi_cases", sa.Column("choice", sa.JSON))
    op.add_column("magi_cases", sa.Column("metadata", sa.JSON))
    op.add_column("magi_cases", sa.Column("overruled_to", sa.JSON))
    op.create_index("magi_cases_by_council", "magi_cases", ["council", "timestamp", "case_id"])
    op.create_table(
        "magi_case_metadata",
        sa.Column("pair_sha256", sa.LargeBinary, primary_key=True),
        sa.Column("case_id", _ID, primary_key=True),
    )
    op.create_index("magi_case_metadata_by_case", "magi_case_metadata", ["case_id"])
    # The councils of earlier cases are filled in from the start of the log.
    op.execute("UPDATE magi_bookmark SET seq = 0, subject = '', sha256 = ''")
