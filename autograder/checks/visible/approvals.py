"""The person behind the host, who answers whatever yes-or-no form a gateway sends."""

from mcplings.checking import as_object, properties

ELICIT = "elicitation/create"


def reply(params, action="accept", ticked=True):
    fields = properties(as_object(params.get("requestedSchema")))
    return {"action": action} | ({"content": dict.fromkeys(fields, ticked)} if action == "accept" else {})


def person(server, action="accept", ticked=True):
    """Seat a person who answers every question in this way. Gives the list of what they are asked from now on."""
    server.session.handlers[ELICIT] = lambda params: reply(params, action, ticked)
    server.session.asked.clear()
    return server.session.asked
