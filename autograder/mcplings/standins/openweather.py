"""A stand-in for OpenWeather's current weather: numbers are numbers, in kelvin unless `units` says otherwise."""

import time

from mcplings.standins._places import PLACES
from mcplings.standins.base import Reply, Request, StandIn
from mcplings.standins.cities import find_city

INVALID_KEY = "Invalid API key. Please see https://openweathermap.org/faq#error401 for more info."


class OpenWeather(StandIn):
    name = "openweather"
    title = "second weather source"
    url_variable = "OPENWEATHER_URL"
    real_host = "api.openweathermap.org"
    key_variable = "OPENWEATHER_API_KEY"

    @property
    def env(self) -> dict[str, str]:
        """Without its key: the source is optional, and a fallback would hide the failures that lessons show."""
        return {self.url_variable: self.url}

    def respond(self, request: Request) -> Reply:
        query = request.query
        if query.get("appid") != self.key:
            return Reply.json({"cod": 401, "message": INVALID_KEY}, 401)
        if request.path != "/data/2.5/weather":
            return self.error(404)
        if not query.get("q"):
            return Reply.json({"cod": "400", "message": "Nothing to geocode"}, 400)
        place = PLACES.get(query["q"].casefold()) or find_city(query["q"])
        if place is None:
            return Reply.json({"cod": "404", "message": "city not found"}, 404)

        scale, zero = {"metric": (1, 0), "imperial": (1.8, 32)}.get(query.get("units", ""), (1, 273.15))
        temp, felt = (round(celsius * scale + zero, 2) for celsius in (place.temp_c, place.feels_like_c))
        speed = place.wind_kmph / (1.609 if query.get("units") == "imperial" else 3.6)
        main = {"temp": temp, "feels_like": felt, "temp_min": temp, "temp_max": temp}
        sky = {"id": 803, "main": "Clouds", "description": place.condition.lower(), "icon": "04d"}
        return Reply.json(
            {
                "coord": {"lon": 0.0, "lat": 0.0},
                "weather": [sky],
                "main": main | {"pressure": 1014, "humidity": place.humidity},
                "visibility": 10000,
                "wind": {"speed": round(speed, 2), "deg": 225},
                "clouds": {"all": 75},
                "dt": int(time.time()),
                "sys": {"country": place.country_code},
                "timezone": 0,
                "id": 1,
                "name": place.name,
                "cod": 200,
            }
        )

    def error(self, status: int) -> Reply:
        return Reply.json({"cod": str(status), "message": "Internal error"}, status)
