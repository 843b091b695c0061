import os

import sqlalchemy as sa
from alembic import context
from sqlalchemy.dialects import postgresql as pg

tables = sa.MetaData()
sa.Table(
    "authors",
    tables,
    sa.Column(
        "id", sa.Uuid, primary_key=True, server_default=sa.text("gen_random_uuid()")
    ),
    sa.Column("email", sa.String(80), nullable=False, unique=True, comment="Private"),
    sa.Column("tags", pg.ARRAY(sa.Text)),
    sa.Column("facts", pg.JSONB, server_default=sa.text("'{}'::jsonb")),
    sa.Index("by_facts", "facts", postgresql_using="gin"),
    sa.Index("by_email", sa.text("lower(email::text)")),
)
sa.Table(
    "books",
    tables,
    sa.Column("id", sa.BigInteger, sa.Identity(always=True), primary_key=True),
    sa.Column("price", sa.Numeric(8, 2), sa.CheckConstraint("price > 0")),
    sa.Column("taxed", sa.Numeric, sa.Computed("(price * 1.2)")),
    sa.Column("stage", sa.Enum("draft", "live", name="stage"), server_default="draft"),
    sa.Column("added", sa.DateTime(timezone=True), server_default=sa.func.now()),
    sa.Column("author", sa.ForeignKey("authors.id", ondelete="CASCADE"), index=True),
    sa.Index("on_sale", "price", postgresql_where=sa.text("stage = 'live'")),
    comment="For sale",
)

url = sa.make_url(os.environ["DATABASE_URL"]).set(drivername="postgresql+psycopg")
with sa.create_engine(url).begin() as connection:
    context.configure(connection, target_metadata=tables, compare_server_default=True)
    context.run_migrations()
