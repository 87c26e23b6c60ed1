#!/bin/sh
# Installs what tests/system and the local cluster need, unless it is there already.
# Servers come from conda-forge into ./.services, and the browser from Debian.
# Usage: install-services.sh [PROGRAM...]      (default: all of them)
set -eu

prefix="$(cd "$(dirname "$0")/.." && pwd)/.services"
PATH="$PATH:$prefix/bin"
for folder in /usr/lib/postgresql/*/bin; do PATH="$PATH:$folder"; done

has() { command -v "$1" >/dev/null; }
fail() { echo "$0: $*" >&2; exit 1; }

install_chromium() {
    if has chromium-browser; then return; fi
    has apt-get || fail "install Chromium, so that 'chromium' is on PATH"
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends chromium >/dev/null
}

[ $# -gt 0 ] || set -- minio redis-server postgres docker-compose chromium
packages=
for program in "$@"; do
    if has "$program"; then continue; fi
    case $program in
        minio) packages="$packages minio-server" ;;
        postgres) packages="$packages postgresql" ;;
        redis-server | docker-compose) packages="$packages $program" ;;
        chromium) install_chromium ;;
        *) fail "no recipe for $program" ;;
    esac
done
[ -n "$packages" ] || exit 0

conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "put micromamba on PATH (https://mamba.readthedocs.io), or install these yourself:$packages"
action=create
[ ! -d "$prefix/conda-meta" ] || action=install
echo "Installing$packages into $prefix" >&2
# shellcheck disable=SC2086  # one word a package
"$conda" $action --yes --quiet --prefix "$prefix" --override-channels -c conda-forge $packages
