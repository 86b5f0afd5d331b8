"""`app`: start the local page."""

import gc
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import InputError, missing_extra

_ADDRESS = "127.0.0.1"
OPTIONS = {
    "server.address": _ADDRESS,
    "browser.serverAddress": _ADDRESS,
    "browser.gatherUsageStats": "false",
    "server.showEmailPrompt": "false",
    "server.fileWatcherType": "none",
    "server.maxUploadSize": "1",
    "client.toolbarMode": "minimal",
    "runner.magicEnabled": "false",
    "runner.postScriptGC": "false",  # a full collection after each move takes as long as the prediction
    "theme.light.primaryColor": "#0072B2",
    "theme.dark.primaryColor": "#2B8FCB",
}
_HOSTS = (_ADDRESS, "localhost")
"""A web site can point its own name at this address (DNS rebinding), but the browser then sends that name as Host."""


def app(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Schemes to offer beside the library's.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in the browser.")] = True,
) -> None:
    """Edit, explore, optimize and compare schemes on a page that only this computer can reach."""
    if not find_spec("streamlit"):
        raise missing_extra("breedopt app", "app")
    from streamlit.web.cli import main

    for file in files or ():
        if not file.is_file():
            raise InputError(f"{file}: there is no such file. Check its name and folder.")
    options = OPTIONS | {"server.headless": str(not browser)} | ({"server.port": str(port)} if port else {})
    script = str(Path(__file__).parents[1] / "app" / "page.py")
    flags = [
        *(f"--{name}={value}" for name, value in options.items()),
        *(f"--server.allowedHosts={one}" for one in _HOSTS),
    ]
    gc.set_threshold(10_000)  # unlike a command, the page lives long enough for garbage to matter
    main(["run", script, *flags, "--", *map(str, files or ())])
