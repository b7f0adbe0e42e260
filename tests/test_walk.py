"""The main job, in a real browser."""

from playwright.sync_api import expect
from support import screenshot


def test_fail_take_a_hint_pass_and_see_it_after_a_restart(lab, course):
    weather = course.exercise("weather")
    lab.open(weather.lesson.lesson_notebook)
    lab.run_all()
    assert lab.errors() == []
    expect(lab.notebook).to_contain_text("The data in this notebook is simulated")

    lab.notebook.get_by_role("link", name="exercises", exact=True).click()
    expect(lab.cell("%%exercise weather")).to_be_visible()
    lab.wait_until_idle()
    lab.run("%load_ext mcplings")

    returns_its_error = weather.solution.replace("raise ToolError(f", "return dict(error=f")
    verdict = lab.run("%%exercise weather", f"%%exercise weather\n{returns_its_error}")
    for words in ("weather: not yet", "a successful result", "isError: true", "raise ToolError"):
        expect(verdict).to_contain_text(words)
    verdict.get_by_role("button", name="Show hint 1 of 3").click()
    expect(verdict).to_contain_text("Hint 1 of 3.")
    verdict.get_by_role("button", name="Show hint 2 of 3").scroll_into_view_if_needed()
    screenshot(lab.page, "walk")

    verdict = lab.run("%%exercise weather", f"%%exercise weather\n{weather.solution}")
    expect(verdict).to_contain_text("weather: passed")
    assert (lab.root / "answers/weather.py").read_text(encoding="utf-8") == weather.solution

    lab.stop()
    lab.start()
    expect(lab.notebook.locator('[data-exercise="weather"]').first).to_contain_text("passed")
    expect(lab.notebook.locator('[data-exercise="search"]').first).to_contain_text("not started")
