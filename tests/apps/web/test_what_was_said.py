"""The page finds what was said, and never became a fact."""

import httpx

from tests.driver import tell, texts
from tests.page import home_of, served


def test_what_was_said_is_found_as_text_and_can_be_remembered(project):
    tell(project.memory, "Can you restart envoy <b>now</b>?")
    assert texts(project.memory) == []
    with served(project) as address, httpx.Client(follow_redirects=True) as browser:
        home = home_of(browser.get(address))
        assert "status=said" in browser.get(home, params={"q": "envoy"}).text
        page = browser.get(home, params={"q": "envoy", "status": "said"}).text
        assert "<mark>envoy</mark> &lt;b&gt;" in page and "add?text=Can+you+restart+envoy" in page
        assert "Search what was said" in browser.get(home, params={"status": "said"}).text
