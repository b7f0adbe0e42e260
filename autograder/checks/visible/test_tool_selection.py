"""tool_selection: the checks that students get."""

from hosts import ANSWER
from mcplings.checking import check, show


def ask(agent, method, *questions):
    """The run, and for each question the names that the model was offered, in order."""
    agent.model.play(*[ANSWER] * len(questions))
    run = agent.ask(method, *questions)
    run.expect_success("return a list of the tools themselves, even if it is empty")
    run.expect(len(run.prompts) == len(questions), "one request for each question", "leave the last lines as they were")
    return run, [list(prompt.tools) for prompt in run.prompts]


def expect_offer(run, question, offered, wanted, next_step):
    received = f"for {show(question)} the model was offered {', '.join(offered) or 'no tool'}"
    run.expect(offered == wanted, ", ".join(wanted) or "no tool", next_step, received)


@check(visible=True)
def test_weather_keywords(agent):
    """by_keywords offers get_weather, and not web_search, for the weather in Mumbai."""
    question = "What is the weather in Mumbai?"
    run, (offered,) = ask(agent, "keywords", question)
    expect_offer(run, question, offered, ["get_weather"], "keep only the tools that share a word with the question")
