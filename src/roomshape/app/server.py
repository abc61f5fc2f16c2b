"""Putting the page and the API on one socket."""

import ipaddress
import socket

import uvicorn

from roomshape.app.api import create_api
from roomshape.app.guard import Access
from roomshape.app.ui.page import mount_page
from roomshape.app.workspace import Workspace
from roomshape.errors import RoomshapeError


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise RoomshapeError(
            f"cannot listen on {host} port {port}: {cause}; see --host and --port"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else each small answer waits 40 ms.
    return listener


def link_to(address: str, port: int, access: Access) -> str:
    ip = ipaddress.ip_address(address)
    host = socket.gethostname() if ip.is_unspecified else f"[{ip}]" if ip.version == 6 else str(ip)
    return f"http://{host}:{port}/" + (f"?token={access.token}" if access.token else "")


def serve(workspace: Workspace, access: Access, listener: socket.socket) -> None:
    """Answer until interrupted."""
    api = create_api(workspace, access)
    mount_page(api, workspace)
    # No access log: it would record the token in the first link.
    config = uvicorn.Config(api, log_level="warning", access_log=False, timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([listener])
