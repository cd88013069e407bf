# What the scripts of this folder share. It makes $work, a directory outside the checkout.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$root/tests/packaging/consumer" "$root/tests/packaging/plugins" "$work"

fail() {
  echo "$1" >&2
  exit 1
}

# build SOURCE_DIR NAME [CMAKE_ARGUMENT...], in $work/NAME.
build() {
  cmake -S "$1" -B "$work/$2" -G Ninja --log-level=ERROR "${@:3}"
  cmake --build "$work/$2"
}

# test_plugins NAME PREFIX
test_plugins() {
  build "$work/plugins" "$1" -DCMAKE_PREFIX_PATH="$2"
  ctest --test-dir "$work/$1" --output-on-failure --no-tests=error
}
