#!/usr/bin/env bash
# Gradescope runs this once, as root. Answers can read /opt/mcplings, so no check goes there.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive UV_PYTHON_INSTALL_DIR=/opt/mcplings/python
umask 022

apt-get update -qq
apt-get install -y -qq git python3-pip
python3 -m pip install --quiet --target /opt/mcplings/uv uv
uv=/opt/mcplings/uv/bin/uv
$uv venv --quiet --python "$(cat /autograder/source/python-version)" /opt/mcplings/env
$uv pip install --quiet --compile-bytecode --python /opt/mcplings/env --requirements /autograder/source/requirements.txt
cp -r /autograder/source/package /opt/mcplings/package
chmod -R a+rX /opt/mcplings/package
