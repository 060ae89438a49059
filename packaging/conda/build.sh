#!/bin/bash
# pip installs the module and the command. The library, the manual and the batch scripts then come
# from the same build.
set -euo pipefail

export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=$CPU_COUNT
read -ra tests <<<"${CXX_TESTS:-}"
"$PYTHON" -m pip install . --verbose --no-deps --no-build-isolation -C build-dir=build \
  -C cmake.define.BUILD_TESTING="${#tests[@]}"
cmake --install build --prefix "$PREFIX" --component Unspecified

if ((${#tests[@]} > 0)); then
  cmake --build build --target "${tests[@]}"
  # Of the tests that run at several rank counts, those on three.
  ctest --test-dir build --parallel "$CPU_COUNT" --output-on-failure --no-tests=error \
    -R "^($(IFS='|' && echo "${tests[*]}"))(_3)?\$"
fi
