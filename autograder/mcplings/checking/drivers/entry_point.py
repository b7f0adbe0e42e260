"""What the script does that an installer writes for a wheel's command."""

import sys
from importlib.metadata import EntryPoint

if __name__ == "__main__":
    site, name, value = sys.argv[1:4]
    sys.path[0], sys.argv = site, [name, *sys.argv[4:]]
    sys.exit(EntryPoint(name, value, "console_scripts").load()())
