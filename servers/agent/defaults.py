"""The model that is asked when OPENAI_MODEL names none. The lessons' `start_services(live=True)` reads it here too."""

DEFAULT_MODEL = "gpt-6-luna"
