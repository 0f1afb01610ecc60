"""The tables. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

METADATA = MetaData()

_NEWEST = ("timestamp", "case_id")

CASES = Table(
    "magi_cases",
    METADATA,
    # Sorted by byte, as SQLite does, whatever the server's locale.
    Column("case_id", Text().with_variant(Text(collation="C"), "postgresql"), primary_key=True),
    Column("owner", Text, nullable=False),
    Column("conversation_id", Text, nullable=False),
    Column("mode", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("timestamp", DateTime(timezone=True), nullable=False),
    Column("verdict", Text),
    Column("split", Boolean),
    Column("cost_usd", Double),
    # These two are not text, which in PostgreSQL cannot hold NUL and depends on its encoding.
    Column("question", JSON, nullable=False),
    Column("words", LargeBinary, nullable=False),
    Index("magi_cases_by_time", *_NEWEST),
    Index("magi_cases_by_conversation", "conversation_id", "owner", *_NEWEST),
    *(
        Index(f"magi_cases_by_{name}", name, *_NEWEST)
        for name in ("owner", "mode", "status", "verdict", "split")
    ),
)

BOOKMARK = Table(
    "magi_bookmark",
    METADATA,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, nullable=False),
    Column("subject", Text, nullable=False),
    Column("sha256", Text, nullable=False),
)
"""One row: the last record of the log that the cases reflect."""
