"""An invented service that sends a text to a phone: a request that must not be repeated lightly."""

from mcplings.standins.base import Reply, Request, StandIn


class Alerts(StandIn):
    name = "alerts"
    title = "text messages"
    url_variable = "ALERTS_URL"

    def reset(self) -> None:
        super().reset()
        self.delivered: list[str] = []

    def respond(self, request: Request) -> Reply:
        if (request.method, request.path) != ("POST", "/messages"):
            return self.error(404)
        body = request.json
        if not isinstance(body, dict) or not isinstance(body.get("text"), str):
            return Reply.json({"error": "the body must be JSON with a text"}, 400)
        self.delivered.append(body["text"])
        return Reply.json({"id": len(self.delivered)})

    def lose_reply(self, request: Request) -> Reply:
        """A responder that delivers the text, and then drops the connection."""
        self.respond(request)
        return self.hang_up(request)
