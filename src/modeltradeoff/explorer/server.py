"""Serve the explorer to this machine alone."""

import logging
import socket
import webbrowser
from pathlib import Path

from werkzeug.serving import make_server

from modeltradeoff.errors import InputError
from modeltradeoff.explorer.app import create_app
from modeltradeoff.explorer.catalog import Catalog
from modeltradeoff.explorer.guard import HOST
from modeltradeoff.report.terminal import wrap_text


def serve_explorer(
    directory: Path,
    *,
    port: int = 8000,
    open_browser: bool = True,
    margin: float | None = None,
    trust_models: bool = False,
) -> None:
    """Serve the explorer until the process is interrupted.

    Parameters
    ----------
    directory : Path
        A stored comparison, or a directory of them such as `results`.
    port : int
        The port on 127.0.0.1. With 0, the system chooses a free one.
    open_browser : bool
        Whether to open the page in the default browser.
    margin : float or None
        A replacement for the stored margin.
    trust_models : bool
        Whether to load fitted models that this user's runs did not sign.
    """
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise InputError(
            f"cannot listen on port {port} ({error}); choose another --port"
        ) from error
    with listener:
        catalog = Catalog(directory, margin=margin, trust_models=trust_models)
        if len(catalog.names) == 1:
            catalog.get_workspace(catalog.names[0])
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        server = make_server(HOST, port, create_app(catalog), threaded=True, fd=listener.fileno())
        url = f"http://{HOST}:{listener.getsockname()[1]}/"
        print(f"Explorer: {url} (Ctrl+C stops it)")
        print(wrap_text(f"Datasets: {', '.join(catalog.names)}"), flush=True)
        if open_browser:
            webbrowser.open(url)
        server.serve_forever()
