"""The one rule for when two names mean the same student."""

import hashlib
import re
import unicodedata

HUB_PREFIX = "jupyter-"
HUB_LENGTH = 26
"""The Littlest JupyterHub cuts an account's name here, and adds the start of its hash."""
SHORTENED = re.compile(rf"(?={HUB_PREFIX}).{{{HUB_LENGTH}}}-[0-9a-f]{{5}}")


def student_key(name: str) -> str:
    """The same for `JSmith` on a roster, `jsmith` on a hub, and the account `jupyter-jsmith`."""
    name = unicodedata.normalize("NFC", name).lower()
    if SHORTENED.fullmatch(name):
        return name
    login = name.removeprefix(HUB_PREFIX) or name
    account = HUB_PREFIX + login
    if len(account) < HUB_LENGTH:
        return login
    return f"{account[:HUB_LENGTH]}-{hashlib.sha256(account.encode(errors='replace')).hexdigest()[:5]}"
