"""Who gets an answer: the holder of the token, at this address, and no other site's page."""

from secrets import compare_digest

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp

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
        self._token = token
        self._cookie = f"memskills-{port}"  # a browser keeps one jar for all the ports of a host

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        brings_token = self._is_token(request.query_params.get("token", ""))
        if refusal := self._refusal(request, brings_token):
            return PlainTextResponse(refusal, 403, _HEADERS)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        if brings_token:
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="strict")
        return response

    def _refusal(self, request: Request, brings_token: bool) -> str:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        # A site can point a name of its own at 127.0.0.1, and then read the answers.
        if host not in self._hosts:
            return "This page answers only at the address that `memskills ui` printed."
        if not (brings_token or self._is_token(request.cookies.get(self._cookie, ""))):
            return "Open the address that `memskills ui` printed, with its ?token=. Each start prints a new one."
        # A page on another local port is sent the cookie too, so a write has to say where it comes from.
        needs_origin = request.method not in ("GET", "HEAD") and not brings_token
        if origin != f"http://{host}" and (origin is not None or needs_origin):
            return "The request did not come from this page, so nothing was done."
        return ""

    def _is_token(self, given: str) -> bool:
        return compare_digest(given.encode("utf-8", "replace"), self._token.encode())
