"""What this program calls itself to others."""

from importlib.metadata import version
from typing import Final

VERSION: Final = version("jiule")
HEADERS: Final = {"User-Agent": f"jiule/{VERSION}"}
"""For every HTTP request. Some CDNs turn away the names that Python's libraries send."""
