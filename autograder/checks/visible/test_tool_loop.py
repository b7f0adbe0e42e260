"""tool_loop: the checks that students get."""

from mcplings.checking import MUMBAI, check


@check(gate=True, visible=True)
def test_mumbai(agent):
    """The weather in Mumbai goes from the tool, through the model, to the answer."""
    with agent.model.behaving(MUMBAI):
        run = agent.ask(MUMBAI.question)
    run.expect_asked(MUMBAI.question)
    run.expect(run.prompts[0].tools, "the server's tools", "pass them as tools=", "a request that offers no tools")
    run.expect_journey(MUMBAI)
