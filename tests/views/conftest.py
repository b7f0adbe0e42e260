import pytest
from bs4 import BeautifulSoup
from mcplings.notebook.saving import WIDGET
from mcplings.notebook.views import output


class Shown:
    """The last output of a view."""

    bundle = None

    @property
    def text(self):
        return self.bundle["text/plain"]

    @property
    def page(self):
        return BeautifulSoup(self.bundle["text/html"], "html.parser")

    @property
    def live(self):
        return WIDGET in self.bundle


@pytest.fixture
def shown(monkeypatch):
    last = Shown()
    monkeypatch.setattr(output, "display", lambda bundle, raw: setattr(last, "bundle", bundle))
    return last
