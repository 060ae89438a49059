#!/bin/bash
# package_test.sh PACKAGE.deb: unpacked away from the checkout, it holds what users need.
set -euo pipefail

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
dpkg-deb --extract "$1" "$root"
depends=$(dpkg-deb --field "$1" Depends)
[[ $depends == *openmpi-bin* && $depends == *libhdf5* ]]
bash "$(dirname "$0")/check_prefix.sh" "$root/usr"

# An outside project builds the examples through find_package.
cd "$root"
cmake -S usr/share/graphbsp/examples -B outside -DCMAKE_PREFIX_PATH="$root/usr" --log-level=WARNING
cmake --build outside --parallel "$(nproc)"
printf '1 2 3\n1 3 8\n3 2 5\n' >capacities.txt
widths=$(OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
  outside/widest_path --graph capacities.txt --source 1 --quiet --output -)
[[ $widths == $'1\tinf\n2\t5\n3\t8' ]]
