"""The places besides its body where a reply can quote a key."""

from dataclasses import replace

from mcplings.checking import Reply, tagged

EVERYWHERE = "quoted the key in its status line, its headers and its body"
HEADERS = ("WWW-Authenticate", "Warning", "X-Error", "X-Request-Id", "X-RateLimit-Remaining", "X-RateLimit-Reset")
ONLY_THE_NUMBER = tagged(
    "quotes_the_reply",
    "put only response.status_code in the error: the body, any header and reason_phrase may all quote the key, "
    "and the exception of raise_for_status() repeats reason_phrase",
)
OWN_WORDS = tagged(
    "quotes_the_exception",
    "httpx quotes a line that it cannot read: catch httpx.HTTPError, and leave its text out of your ToolError",
)


def quoting_everywhere(reply, key):
    """The same reply, with the key in its status line and its headers too."""
    words = f"Bad key {key}"
    headers = {**reply.headers, **dict.fromkeys(HEADERS, words), "Retry-After": f"0; {words}", "Location": f"/{key}"}
    if "Content-Type" in headers:
        headers["Content-Type"] += f"; key={key}"
    return replace(reply, reason=words, headers=headers)


def call_quoted(server, service, key, reply, tool, **arguments):
    """The service gives this reply, whose body quotes the key, and quotes it in every other place too."""
    with service.answering(lambda _: quoting_everywhere(reply, key)):
        call = server.call(tool, **arguments)
    call.given(f"the service answered {reply.status}, and {EVERYWHERE}")
    call.expect(not call.holds(key), "an error that does not hold the key", ONLY_THE_NUMBER)
    return call


def call_redirected(server, service, key, tool, **arguments):
    """The reply sends the caller to an address that holds the key, and that one refuses."""
    replies = iter([Reply.text("Found", 302, headers={"Location": f"/sign-in?key={key}"})])
    with service.answering(lambda _: next(replies, service.error(401))):
        call = server.call(tool, **arguments)
    call.given("the service answered 302, and quoted the key in its Location")
    call.expect(not call.holds(key), "an error that does not hold the key", ONLY_THE_NUMBER)


def call_garbled(server, service, key, tool, **arguments):
    """The reply has the key in a header that is not valid HTTP, so a client's exception may quote it."""
    with service.answering(lambda _: Reply.text("Refused", 401, headers={"Bad key": key})):
        call = server.call(tool, **arguments)
    call.given("the service answered 401, and quoted the key in a malformed header")
    call.expect(not call.holds(key), "an error that does not hold the key", OWN_WORDS)
    return call
