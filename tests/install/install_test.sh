#!/bin/bash
# install_test.sh BUILD_FOLDER: `cmake --install` to a prefix of the user's own.
set -euo pipefail

prefix=$(mktemp -d --suffix=" with spaces")
trap 'rm -rf "$prefix"' EXIT
cmake --install "$1" --prefix "$prefix" >/dev/null
bash "$(dirname "$0")/check_prefix.sh" "$prefix"
