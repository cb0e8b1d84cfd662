from tests.browser import address, chromium, page  # noqa: F401
