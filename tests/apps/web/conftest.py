import pytest

from tests.browser import address, chromium, page  # noqa: F401


@pytest.fixture
def relays(project, page):  # noqa: F811
    """In the order of the list."""
    lines = [f"Relay {number} is flaky." for number in range(1, 7)]
    project.type("".join(f"- {line} (2026-01-{20 - place})\n" for place, line in enumerate(lines)))
    page.reload()
    return lines
