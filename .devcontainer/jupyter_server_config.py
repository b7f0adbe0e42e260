"""JupyterLab in the dev container. It keeps its token, and listens on loopback, from where the editor forwards it."""

import os

c = get_config()  # noqa: F821
c.ServerApp.use_redirect_file = False  # The browser is outside the container, and cannot open a file in it.

if name := os.environ.get("CODESPACE_NAME"):
    host = f"{name}-8888.{os.environ['GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN']}"
    c.ServerApp.local_hostnames = ["localhost", host]
    c.ServerApp.allow_origin = f"https://{host}"
