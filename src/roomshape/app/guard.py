"""Who may talk to the server. Every request and every websocket passes through `Guard` first."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from roomshape.errors import RoomshapeError

# The page may load from this server alone. Vue compiles its templates in the browser, hence the eval.
SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::(?P<port>\d{1,5}))?")


@dataclass(frozen=True)
class Access:
    token: str | None = None
    host_names: frozenset[str] = frozenset({"localhost"})
    loopback_only: bool = True

    @classmethod
    def for_address(cls, address: str, token: str | None = None, host_names: Sequence[str] = ()) -> Self:
        """The rules for a server bound to this IP address. Beyond loopback there is always a token."""
        if token is not None and not re.fullmatch(r"[A-Za-z0-9._~-]{16,256}", token):
            raise RoomshapeError("a token is 16 to 256 letters, digits or the characters . _ ~ -")
        loopback = ipaddress.ip_address(address).is_loopback
        own_name = () if loopback else (socket.gethostname(), f"{socket.gethostname()}.local")
        # Another host name on loopback means a proxy, and so visitors from elsewhere.
        if token is None and (host_names or not loopback):
            token = secrets.token_urlsafe(24)
        return cls(token, frozenset(name.lower() for name in ("localhost", *own_name, *host_names)), loopback)

    def knows_host(self, name: str) -> bool:
        """A stranger's domain can be pointed at this machine; an IP address cannot."""
        try:
            return ipaddress.ip_address(name).is_loopback or not self.loopback_only or name in self.host_names
        except ValueError:
            return name in self.host_names

    def accepts(self, token: str | None) -> bool:
        return self.token is None or secrets.compare_digest((token or "").encode(), self.token.encode())


class Guard:
    def __init__(self, app: ASGIApp, access: Access, max_upload_mb: int) -> None:
        self.app, self.access, self.max_bytes = app, access, max_upload_mb * 10**6
        self.too_large = f"the upload is larger than the limit of {max_upload_mb} MB"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self.max_bytes:
                raise HTTPException(413, self.too_large)
            return message

        async def secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        answer = self._own_answer(HTTPConnection(scope))
        if answer is None:
            await self.app(scope, counted, secured)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, secured)

    def _own_answer(self, request: HTTPConnection) -> Response | None:
        headers = request.headers
        host = _HOST.fullmatch(headers.get("host", "").lower())
        if not host or not self.access.knows_host(host["v6"] or host["name"]):
            return _refusal(403, "this server does not answer to that host name; see --allow-host")
        origin = headers.get("origin")
        # Browsers send no Origin with a picture or script that another site embeds, but they do say so.
        followed_link = headers.get("sec-fetch-dest") == "document" and request.scope.get("method") == "GET"
        embedded = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link
        if embedded or (
            origin is not None and origin.lower() not in (f"http://{host[0]}", f"https://{host[0]}")
        ):
            return _refusal(403, "requests from other origins are refused")
        cookie = f"roomshape-{host['port'] or ''}"  # Cookies ignore ports, and two servers may share a host.
        linked = request.query_params.get("token") if request.scope["path"] == "/" else None
        if self.access.token and linked and self.access.accepts(linked):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, linked, httponly=True, samesite="lax")
            return response
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if not self.access.accepts(
            bearer.strip() if scheme.lower() == "bearer" else request.cookies.get(cookie)
        ):
            message = "a token is needed: open the link that the server printed, or send it as a Bearer token"
            return _refusal(401, message, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        return _refusal(413, self.too_large) if length.isdecimal() and int(length) > self.max_bytes else None


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": message}, status, headers)
