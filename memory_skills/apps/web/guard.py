"""Who gets an answer: the holder of the token, at this address, and no other site's page.

A browser sends a host's cookies to all of its ports. So the pages lie under a random path, and the cookie is limited to
that path, which no other server knows. Neither the path nor the cookie opens the page without the other.
"""

from secrets import compare_digest, token_urlsafe

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.types import ASGIApp

from memory_skills.apps.web.templating import render

_COOKIE = "memskills"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would send "Origin: null" along with our own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard(BaseHTTPMiddleware):
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        super().__init__(app)
        self._hosts = {name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")}
        self._token, self._root, self._cookie = token, f"/~{token_urlsafe(12)}", token_urlsafe(32)

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        path, size = request.scope["path"], len(self._root)
        is_inside = _is_same(path[: size + 1], f"{self._root}/")
        brings_token = _is_same(request.query_params.get("token", ""), self._token)
        brings_cookie = is_inside and _is_same(request.cookies.get(_COOKIE, ""), self._cookie)
        if refusal := self._refusal(request, brings_token):
            return PlainTextResponse(refusal, 403, _HEADERS)
        if not (brings_token or brings_cookie or path.startswith("/static/")):
            return HTMLResponse(render("closed.html"), 403, _HEADERS)
        request.scope["path"], request.state.root = path[size:] if is_inside else path, self._root
        response = await call_next(request)
        response.headers.update(_HEADERS)
        if brings_token:
            # A strict one would be withheld on the reload of a page that was opened from a file or another site.
            response.set_cookie(_COOKIE, self._cookie, path=f"{self._root}/", httponly=True, samesite="lax")
        return response

    def _refusal(self, request: Request, brings_token: bool) -> str:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        # A site can point a name of its own at 127.0.0.1, and then read the answers.
        if host not in self._hosts:
            return "This page answers only at the address that `memskills ui` printed."
        # To a browser, a page on another local port is the same site, so a write has to say where it comes from.
        needs_origin = request.method not in ("GET", "HEAD") and not brings_token
        if origin != f"http://{host}" and (origin is not None or needs_origin):
            return "The request did not come from this page, so nothing was done."
        return ""


def _is_same(given: str, secret: str) -> bool:
    return compare_digest(given.encode("utf-8", "replace"), secret.encode())
