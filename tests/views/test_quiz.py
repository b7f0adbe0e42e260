import pytest
from mcplings.base.errors import UsageError
from mcplings.course.catalog import Course
from mcplings.course.quiz import questions
from mcplings.notebook.quiz import Card, show_quiz
from mcplings.progress.store import Progress

QUIZ = """
[[quiz]]
id = "tag"
question = "Is `<u>` a tâg?"
options = [{ text = "No", why = "It is one." }, { text = "Yes", correct = true, why = "It underlines." }]
"""


@pytest.fixture
def progress(tmp_path):
    return Progress(tmp_path / "progress.db")


@pytest.fixture
def lesson_with(tmp_path):
    def write(text):
        path = tmp_path / "solutions/01_tags/lesson.toml"
        path.parent.mkdir(parents=True)
        path.write_text(text, encoding="utf-8")
        return Course(tmp_path).lesson("1")

    return write


@pytest.mark.parametrize("lesson", Course().lessons, ids=lambda lesson: lesson.id)
def test_every_lesson_has_questions_with_one_right_option_and_all_explained(lesson):
    assert questions(lesson)  # Loading refuses any other kind, as the next test shows.


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (QUIZ.replace("correct = true, ", ""), "question 1 needs exactly one option .* has 0"),
        (QUIZ.replace("true", '"false"'), "exactly one option .* has 0"),
        (QUIZ.replace('"No",', '"No", correct = true,'), "exactly one option .* has 2"),
        (QUIZ.replace("It underlines.", " "), "option B needs some text for `why`"),
        (QUIZ.replace('"No"', '"Yes"'), "the same text"),
        (QUIZ.replace('id = "tag"', ""), "`id`"),
        (QUIZ.replace("options", "choices"), "needs 2 to 8 options, and has 0"),
        (QUIZ.replace("[[quiz]]", "[quiz]"), "`quiz` must be a list of tables"),
        (QUIZ * 2, "2 questions have the id 'tag'"),
        ("", "has no questions"),
    ],
)
def test_a_faulty_quiz_is_refused(lesson_with, progress, text, message):
    with pytest.raises(UsageError, match=message):
        show_quiz(lesson_with(text), progress)


def test_static_quiz_gives_nothing_away(lesson_with, progress, shown):
    show_quiz(lesson_with(QUIZ), progress)
    page = shown.page
    assert shown.live and page.code.text == "<u>"
    hidden = [part.extract().text for part in page.select("details:not([open]) > div")]
    assert hidden == ["✗ Wrong. It is one.", "✓ Right. It underlines."]
    assert "✓" not in page.text
    assert shown.text == "1. Is `<u>` a tâg?\n   A. No\n   B. Yes"


def test_an_answer_explains_every_option_and_is_recorded_once(lesson_with, progress):
    card = Card(1, questions(lesson_with(QUIZ))[0], progress, None)
    assert "It is one." not in card.texts[0].value
    card.buttons[0].click()
    card.buttons[1].click()
    assert "It is one." in card.texts[0].value and "It underlines." in card.texts[1].value
    assert "You chose A. The answer is B." in card.verdict.value
    card.again.click()
    card.buttons[1].click()
    assert [(each.question, each.choice, each.correct) for each in progress.quiz_answers()] == [
        ("01_tags/tag", "No", False),
        ("01_tags/tag", "Yes", True),
    ]


def test_an_answer_to_an_option_since_reworded_is_asked_again(lesson_with, progress):
    assert Card(1, questions(lesson_with(QUIZ))[0], progress, "Maybe").chosen is None


def test_an_answer_that_cannot_be_recorded_says_so(lesson_with, progress):
    card = Card(1, questions(lesson_with(QUIZ))[0], progress, None)
    progress.path.mkdir()
    card.buttons[1].click()
    assert "which is right" in card.verdict.value and "was not recorded" in card.verdict.value
