"""Opens a gradebook, and makes it if there is none."""

from nbgrader.api import Base, Gradebook
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import NullPool, create_engine, inspect


def open_gradebook(db_url: str, course_id: str) -> Gradebook:
    """Left to itself, nbgrader would ask the command `alembic` for its version, which takes seconds and needs PATH."""
    with create_engine(db_url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            from alembic.migration import MigrationContext
            from alembic.script import ScriptDirectory

            Base.metadata.create_all(connection)
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    return Gradebook(db_url, course_id)
