"""A second copy of a browser's refresh token.

Safari deletes a site's localStorage after seven days without a visit, and a guest has no other way
back to their coins. It keeps a cookie that the server has set. Only POST /v1/sessions/resume reads
the cookie, so it authorises nothing else.
"""

from typing import Final

from aiohttp import web

COOKIE: Final = "jiule_session"


def with_cookie(
    request: web.Request, response: web.Response, refresh_token: str, days: int
) -> web.Response:
    """With 0 days, it deletes the cookie."""
    # Behind a proxy that ends TLS, only the page's origin shows that the site has it.
    secure = request.secure or request.headers.get("Origin", "").startswith("https:")
    response.set_cookie(
        COOKIE,
        refresh_token,
        max_age=days * 86_400,
        httponly=True,
        samesite="Strict",
        secure=secure,
    )
    return response
