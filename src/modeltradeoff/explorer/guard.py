"""Keep other sites' pages from reading the data, framing the page or embedding its resources."""

from flask import Response, abort, request

HOST = "127.0.0.1"
PAGE_ENDPOINTS = ("show_start", "show_step")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # Pages hold people's rows, which should not stay in the browser's cache on disk.
    "Cache-Control": "no-store",
}


def reject_cross_origin_request() -> None:
    """Answer 403 unless the request comes from the explorer itself or is plain navigation."""
    # Another site can have its own name resolve to this machine.
    if request.host.rsplit(":", 1)[0] not in (HOST, "localhost"):
        abort(403)
    if request.origin not in (None, f"http://{request.host}"):
        abort(403)
    is_same_origin = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    if not is_same_origin and not _is_page_navigation():
        abort(403)


def add_security_headers(response: Response) -> Response:
    """Add the headers with which the browser confines the page."""
    response.headers.update(_RESPONSE_HEADERS)
    return response


def _is_page_navigation() -> bool:
    return (
        request.endpoint in PAGE_ENDPOINTS
        and request.headers.get("Sec-Fetch-Mode") == "navigate"
        and request.headers.get("Sec-Fetch-Dest") == "document"
    )
