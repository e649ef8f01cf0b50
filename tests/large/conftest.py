from tests.web.conftest import browser, look, visit

__all__ = ["browser", "look", "visit"]
