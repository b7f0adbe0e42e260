"""A real JupyterHub with an account for each user, named as The Littlest JupyterHub names them."""

import os
import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mcplings.processes.cleanup import kill_family
from support import PATIENT, free_port, wait_for

CONFIG = """
from jupyterhub.spawner import LocalProcessSpawner
import pwd

class Spawner(LocalProcessSpawner):
    def make_preexec_fn(self, name):
        return super().make_preexec_fn("jupyter-" + name)

    def user_env(self, env):
        account = pwd.getpwnam("jupyter-" + self.user.name)
        return env | {{"USER": account.pw_name, "HOME": account.pw_dir, "SHELL": "/bin/sh"}}

c.JupyterHub.spawner_class = Spawner
c.JupyterHub.authenticator_class = "shared-password"
c.SharedPasswordAuthenticator.user_password = {password!r}
c.Authenticator.allow_all = True
c.JupyterHub.bind_url = "http://127.0.0.1:{port}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
c.Spawner.cmd = [{server!r}]
c.Spawner.args = ["--LabApp.expose_app_in_browser=True", "--LabApp.news_url=None",
                  "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
c.Spawner.environment = {{"PATH": {path!r}}}
c.Spawner.start_timeout = c.Spawner.http_timeout = {patience}
"""


class Hub:
    def __init__(self, shared: Path, browser):
        self.shared, self.browser = shared, browser
        self.path = f"{shared}/env/bin:/usr/bin:/bin"
        self.password, self.port = secrets.token_hex(16), free_port()

    def home(self, user):
        return self.shared / "home" / user

    def shell(self, user, command, status=0):
        """As typed into that user's terminal."""
        env = {"PATH": self.path, "HOME": str(self.home(user)), "LANG": "C.UTF-8"}
        who = {"user": f"jupyter-{user}", "group": f"jupyter-{user}", "extra_groups": []}
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 3 * PATIENT, "stdin": subprocess.DEVNULL}
        done = subprocess.run(["sh", "-ec", command], cwd=self.home(user), env=env, **who, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def log_in(self, user):
        """Gives a page of that user's JupyterLab, and its address."""
        page = self.browser.new_context(viewport={"width": 1280, "height": 900}).new_page()
        page.set_default_timeout(PATIENT * 1000)
        page.goto(f"http://127.0.0.1:{self.port}/hub/login")
        page.get_by_label("Username").fill(user)
        page.get_by_label("Password").fill(self.password)
        page.get_by_role("button", name="Sign in").click()
        page.locator("#jp-main-dock-panel").wait_for()
        return page, f"http://127.0.0.1:{self.port}/user/{user.lower()}"


@contextmanager
def running_hub(shared, browser, users):
    hub, state = Hub(shared, browser), shared / "hub"
    (shared / "home").mkdir(mode=0o755)
    state.mkdir(mode=0o700)
    with ExitStack() as stack:
        for user in users:
            subprocess.run(
                ["useradd", "--create-home", "--user-group", "--home-dir", hub.home(user), f"jupyter-{user}"],
                check=True,
            )
            stack.callback(subprocess.run, ["userdel", "--force", f"jupyter-{user}"], check=True)
            hub.home(user).chmod(0o750)
        ports = {"port": hub.port, "hub_port": free_port(), "proxy_port": free_port()}
        server = f"{shared}/env/bin/jupyterhub-singleuser"
        settings = CONFIG.format(password=hub.password, server=server, path=hub.path, patience=PATIENT, **ports)
        (state / "jupyterhub_config.py").write_text(settings, encoding="utf-8")
        with (log := state / "hub.log").open("wb") as output:
            env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
            process = subprocess.Popen(
                [shared / "env/bin/jupyterhub"], cwd=state, env=env, stdout=output, stderr=output
            )
        stack.callback(lambda: print(log.read_text("utf-8")[-5000:]))
        stack.callback(process.wait)
        stack.callback(kill_family, process.pid)
        wait_for(lambda: "JupyterHub is now running" in log.read_text("utf-8") or process.poll() is not None)
        yield hub
