"""tool_selection: the model is offered only the tools that keywords, a mapping or embeddings choose."""

import math

from mcplings.checking import Reply, check, coined, show, tagged
from visible import test_tool_selection as visible
from visible.test_tool_selection import ask, expect_offer


def serve(agent, descriptions):
    agent.backend.tools.clear()
    for name, description in descriptions.items():
        agent.backend.add_tool(name, lambda _: "Done.", description)


def shuffled(rng, descriptions):
    return dict(rng.sample(list(descriptions.items()), len(descriptions)))


test_weather_keywords = visible.test_weather_keywords


@check(needs="test_weather_keywords", weight=2, background=True)
def test_keywords(agent, rng):
    """by_keywords offers the three tools that share the most words, best first."""
    (a, b, c, other), d = (f"{coined(rng)}{number}" for number in range(4)), "tv"
    ranked = {f"{a}_{b}": f"For {c} and {d}.", f"{a}_{b}_{c}": f"{a.title()}, {b}.", "list_all": f"Each {a} or {d}."}
    rest = {"repeat_it": f"The {a} {a} {a} {a} {a} is in the way.", f"{other}_x{b}": f"What is the x{c} of x{d}?"}
    rest["plurals"] = f"All {a}s, {b}s, {c}s and {d}s."
    ranked["list_all"] = f"{'And so on. ' * 90}{ranked['list_all']}"
    serve(agent, {f"idle_{number}": "Does nothing." for number in range(130)} | shuffled(rng, ranked | rest))
    del agent.backend.tools["idle_0"]["description"]
    questions = f"What is the {a} {b} of {c} in {d}?", "Good morning!"
    run, (offered, none) = ask(agent, "keywords", *questions)
    run.given(f"{', '.join(ranked)} and repeat_it share 4, 3, 2 and 1 words with the first question")
    run.given("a word that is in both a name and a description counts once, and idle_0 had no description")
    next_step = "score a tool by len(words(question) & words(text_of(tool))), sort with reverse=True, and keep COUNT"
    expect_offer(run, questions[0], offered, list(ranked), next_step)
    expect_offer(run, questions[1], none, [], "leave out every tool whose score is 0")

    slight = ["5", "x", "with", "get"]  # Easy to take for noise, but words() keeps them.
    pool = slight + [f"{coined(rng)}{number}" for number in range(8)]
    has = {f"tool{number}_{pool[number]}": {pool[number], *rng.sample(pool, number % 6)} for number in range(10)}
    padding = [" ".join(f"pad{each}" for each in range(rng.choice([0, 40]))) for _ in has]
    described = [", ".join(sorted(each - {name.partition("_")[2]})).upper() for name, each in has.items()]
    serve(agent, {name: f"The {text}. {pad}" for name, text, pad in zip(has, described, padding, strict=True)})
    asked = [[word] for word in slight] + [rng.sample(pool, 2 + number % 5) for number in range(10)]
    questions = [f"What is the {', '.join(each + each[:1] * 3).title()}?" for each in asked]
    run, offers = ask(agent, "keywords", *questions)
    for question, each, offered in zip(questions, asked, offers, strict=True):
        scores = {name: len(own & set(each)) for name, own in has.items()}
        best = sorted(filter(None, scores.values()), reverse=True)[:3]
        got = [scores.get(name) for name in offered]
        received = f"for {show(question)} the model was offered tools that share {got} words with it"
        run.expect(got == best, f"tools that share {best}", next_step, received)


@check(weight=3)
def test_mapping(agent, rng):
    """by_mapping offers the tools of every topic in the question, once each."""
    names = ["get_weather", "get_forecast", "find_flights", "book_hotel", "convert_currency", coined(rng)]
    names += ["get_weather_alerts", "Get_Forecast", "weather", "hotel", "old_stock_price"]
    serve(agent, shuffled(rng, dict.fromkeys(names, "About the weather, a trip or money.")))
    cases = [
        (f"Weather for my {coined(rng)} trip?", names[:4], "collect the exact names for each of words(question)"),
        (f"How much money is {rng.randrange(999)} yen?", names[4:5], "keep only tools that the server has listed"),
        ("Is a triple room free?", [], "look up whole words, with words(question)"),
        ("MONEY, weather/trip: which?", names[:5], "use words(question), and keep the tools of every topic"),
        ("Weather, weather!", names[:2], "offer only the tools that TOPICS lists"),
        (f"{'And so on. ' * 200}Trip", names[1:4], "look up every word of the question, to its end"),
        ("Any trips, or a forecast?", [], "look up whole words, with words(question)"),
    ]
    run, offers = ask(agent, "mapping", *(case[0] for case in cases))
    run.given("the server has no stock_price")
    for (question, wanted, next_step), offered in zip(cases, offers, strict=True):
        expect_offer(run, question, sorted(offered), sorted(wanted), next_step)
    sent = [tool["function"]["name"] for tool in run.prompts[0].body["tools"]]
    expect_offer(
        run,
        cases[0][0],
        sorted(sent),
        sorted(names[:4]),
        tagged("offers_a_tool_twice", "a tool may be in two topics: offer it once"),
    )


@check(weight=4, background=True)
def test_meaning(agent, model, rng):
    """by_meaning offers the three tools whose vectors point most nearly the question's way."""
    # Degrees and lengths at which the dot product, the distance and the absolute cosine each rank differently.
    arrows = [(5, 0.2), (20, 3), (40, 1), (65, 50), (110, 0.5), (175, 9)]
    turn, topics = rng.uniform(0, 360), [f"{coined(rng)}{number}" for number in range(len(arrows))]
    questions = {f"Where is my {coined(rng)} now?": (0, 2), f"Who took the {coined(rng)} away?": (180, 0.1)}
    topics[0] = f"{'this and that, ' * 65}{topics[0].title()}"
    names = [f"tool_{number}" for number in rng.sample(range(100), len(topics))]
    texts = [f"{name.replace('_', ' ')}: About {topic}." for name, topic in zip(names, topics, strict=True)]
    # From the first of these, only one tool is at under 90 degrees. From the others, two are nearly level, each way
    # round: their cosines agree to five places, and yet 32-bit floats can tell them apart.
    questions[f"Is {coined(rng)} far?"] = 255, 1
    questions |= {f"Is {coined(rng)} near?": (30.0003, 7), f"Is {coined(rng)} close?": (29.9997, 7)}
    meanings = dict(zip(texts, arrows, strict=True)) | questions
    serve(agent, shuffled(rng, {name: f"About {topic}." for name, topic in zip(names, topics, strict=True)}))

    def vector(text):
        degrees, length = next((arrow for key, arrow in meanings.items() if key in str(text)), (90, 1))
        angle = math.radians(turn + degrees)
        return [length * math.cos(angle), *[0.0] * 300, length * math.sin(angle)]

    def respond(request):
        if request.path != "/v1/embeddings":
            return model.respond(request)
        texts = request.json.get("input") if isinstance(request.json, dict) else None
        listed = enumerate(texts if isinstance(texts, list) else [texts])
        data = [{"object": "embedding", "index": index, "embedding": vector(text)} for index, text in listed]
        return Reply.json({"object": "list", "model": "planted", "data": data})

    with model.answering(respond):
        run, offers = ask(agent, "meaning", *questions)
        serve(agent, {"twin_a": "The same.", "twin_b": "The same."})
        tie, (twins,) = ask(agent, "meaning", "Which one?")
    next_step = tagged(
        "dot_product_alone",
        "embed the question and each whole text_of(tool), divide the dot product by both lengths, and sort high to low",
    )
    ranks = [(0, 1, 2), (5, 4, 3), (5, 0, 1), (2, 1, 0), (1, 2, 0)]
    best = [[names[place] for place in each] for each in ranks]
    unrounded = "two similarities may differ only in the sixth place: sort by the whole cosine, and do not round it"
    for question, offered, wanted, advice in zip(
        questions, offers, best, [next_step] * 3 + [unrounded] * 2, strict=True
    ):
        expect_offer(run, question, offered, wanted, advice)
    tie.given("the server had only two tools, and their vectors were equal")
    expect_offer(tie, "Which one?", sorted(twins), ["twin_a", "twin_b"], "sort the tools with key=, and slice the list")
