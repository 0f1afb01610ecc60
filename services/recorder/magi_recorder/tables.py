"""The tables. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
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
_ID = Text().with_variant(Text(collation="C"), "postgresql")
"""Sorted by byte, as SQLite does, whatever the server's locale."""
_MOMENT = DateTime(timezone=True)

CASES = Table(
    "magi_cases",
    METADATA,
    Column("case_id", _ID, primary_key=True),
    Column("parent_case_id", _ID),
    Column("owner", Text, nullable=False),
    Column("conversation_id", Text, nullable=False),
    Column("mode", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("timestamp", _MOMENT, nullable=False),
    Column("verdict", Text),
    Column("split", Boolean),
    Column("cost_usd", Double),
    Column("council", Text),
    Column("decided_by", Text),
    # These are not text, which in PostgreSQL cannot hold NUL and depends on its encoding.
    Column("choice", JSON),
    Column("metadata", JSON),
    Column("overruled_to", JSON),
    Column("question", JSON, nullable=False),
    Column("words", LargeBinary, nullable=False),
    Index("magi_cases_by_time", *_NEWEST),
    Index("magi_cases_by_parent", "parent_case_id"),
    Index("magi_cases_by_conversation", "conversation_id", "owner", *_NEWEST),
    *(
        Index(f"magi_cases_by_{name}", name, *_NEWEST)
        for name in ("owner", "mode", "status", "verdict", "split", "council")
    ),
)

CASE_METADATA = Table(
    "magi_case_metadata",
    METADATA,
    Column("pair_sha256", LargeBinary, primary_key=True),
    Column("case_id", _ID, primary_key=True),
    Index("magi_case_metadata_by_case", "case_id"),
)

ITEMS = Table(
    "magi_items",
    METADATA,
    Column("kind", Text, primary_key=True),
    Column("id", _ID, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("created", _MOMENT, nullable=False),
    Column("about", Text),
    Column("amount", Double),
    Column("currency", Text),
    Column("body", LargeBinary, nullable=False),
    Column("words", LargeBinary, nullable=False),
    Index("magi_items_by_time", "kind", "created", "id"),
    Index("magi_items_by_owner", "owner", "kind", "created", "id"),
)

HANDOFFS = Table(
    "magi_handoffs",
    METADATA,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("case_id", _ID, nullable=False),
    Column("seat", Text, nullable=False),
    Column("round", Integer, nullable=False),
    Column("from_agent", Text, nullable=False),
    Column("to_agent", Text, nullable=False),
    Column("intent", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("stage", Text, nullable=False),
    Column("result", JSON),
    Column("created", _MOMENT, nullable=False),
    Column("started", _MOMENT),
    Column("ended", _MOMENT),
    Column("deadline", _MOMENT, nullable=False),
    Index("magi_handoffs_by_case", "case_id"),
    Index("magi_handoffs_by_status", "status", "seq"),
)

# In these two, a row that belongs to a case takes its owner from there.
ACTIVITY = Table(
    "magi_activity",
    METADATA,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("ts", _MOMENT, nullable=False),
    Column("agent", Text, nullable=False),
    Column("sender", Text),
    Column("type", Text, nullable=False),
    Column("case_id", _ID),
    Column("item_id", Text),
    Column("text", JSON, nullable=False),
    Index("magi_activity_by_case", "case_id"),
)

LEDGER = Table(
    "magi_ledger",
    METADATA,
    Column("case_id", _ID, primary_key=True),
    Column("seat", Text, primary_key=True),
    Column("round", Integer, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("owner", Text),
    Column("agent", Text, nullable=False),
    Column("model", Text),
    Column("input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
    Column("cost_usd", Double),
    Index("magi_ledger_by_day", "day"),
)

BOOKMARK = Table(
    "magi_bookmark",
    METADATA,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, nullable=False),
    Column("subject", Text, nullable=False),
    Column("sha256", Text, nullable=False),
)
"""One row: the last entry of the log that the other tables reflect."""

# Of a precedent that is gone, only the id and the revision stay.
PRECEDENTS = Table(
    "magi_precedents",
    METADATA,
    Column("id", _ID, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("council", Text),
    *(Column(name, BigInteger) for name in ("seq", "owner_key", "group_key", "words_key")),
    Column("answer", JSON),
    Column("sampled", Boolean),
    Column("whole", Boolean),
    Column("model", Text),
    Column("body", LargeBinary),
    Column("vector", LargeBinary),
    Index("magi_precedents_by_revision", "revision"),
    Index("magi_precedents_by_owner", "council", "owner_key", "seq"),
    Index("magi_precedents_by_model", "council", "model", "seq"),
)

PRECEDENT_BOOKMARK = Table(
    "magi_precedent_bookmark",
    METADATA,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("revision", BigInteger, nullable=False),
)
"""One row: the last entry of WORK that the precedents reflect, and their latest revision."""
