import pytest
from mcplings.batch.submission import class_grader
from support import need_program


@pytest.fixture(scope="session")
def sandboxed():
    need_program("bwrap")
    with class_grader(sandbox=True) as warm:
        yield warm


@pytest.fixture
def lesson(course):
    return course.lesson("01")
