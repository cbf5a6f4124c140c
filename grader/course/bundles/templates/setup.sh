#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
root=${AUTOGRADER_ROOT:-/autograder}
runtime=$root/runtime
umask 022

# Student code may run as an unprivileged user, who could not read a Python kept under /root.
export PATH=/usr/local/bin:/usr/bin:/bin
if ! python3 -m pip --version >/dev/null 2>&1; then
  apt-get update && apt-get install -y python3-pip
fi

# Gradescope needs the image's own python3, so it is left alone. If it is too old, uv fetches
# another.
python3 -m pip install --quiet --target "$runtime/uv" uv
uv=$runtime/uv/bin/uv
export UV_PYTHON_INSTALL_DIR=$runtime/python UV_NO_CACHE=1 UV_NATIVE_TLS=1
"$uv" venv --quiet --python '>=3.11,<3.14' "$runtime/venv"
install() {
  "$uv" pip install --quiet --compile-bytecode --python "$runtime/venv" "$@" \
    "$root"/source/descent_kit-*.whl -r "$root/source/requirements.txt" \
    'py-landlock>=0.1.1,<0.2' pyseccomp
}
# The course's versions, unless they were not built for this Python.
install -c "$root/source/versions.txt" --only-binary numpy --only-binary scipy || install
