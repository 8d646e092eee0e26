#!/usr/bin/env bash
# Runs Windows' Node under Wine with these arguments, in this project and with no network.
# It needs x64, apt, micromamba, and root or sudo. Its first run puts 3 GB into $SHUCK_WINE_DIR.
set -euo pipefail
dir=${SHUCK_WINE_DIR:-${TMPDIR:-/tmp}/shuck-windows-tests}
as_root=$([ "$(id -u)" = 0 ] || echo sudo)
mkdir -p "$dir"

# A step that was cut short leaves no stamp, and so starts afresh.
once() {
  [ -e "$dir/$1.done" ] && return
  echo "Setting up $1" >&2
  $as_root rm -rf "${dir:?}/$1"
  "make_$1" >"$dir/$1.log" 2>&1 &
  wait $! || { cat "$dir/$1.log" >&2 && exit 1; }
  touch "$dir/$1.done"
}

# Wine has to be version 10, so it gets a Debian 13 of its own, from the mirror and through the proxy that apt uses here.
make_debian() {
  $as_root apt-get update
  $as_root apt-get install -y debootstrap debian-archive-keyring bubblewrap
  local mirror
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  $as_root debootstrap --variant=minbase trixie "$dir/debian" $mirror
  apt-config dump | sed -n '/^Acquire::https\?::Proxy/p' | $as_root tee "$dir/debian/etc/apt/apt.conf.d/proxy"
  $as_root cp /etc/hosts /etc/resolv.conf "$dir/debian/etc"
  $as_root chroot "$dir/debian" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends wine wine64
}

make_programs() {
  micromamba create --yes --platform win-64 --prefix "$dir/programs" --channel conda-forge nodejs=22 python=3.12 powershell sqlite
}

confined() {
  bwrap --ro-bind "$dir/debian" / --dev /dev --proc /proc --ro-bind /sys /sys --tmpfs /tmp --bind "$dir" /mnt --ro-bind "$PWD" /srv \
    --chdir /srv --unshare-net --unshare-pid --die-with-parent \
    env -i PATH=/usr/bin HOME=/mnt LANG=C.UTF-8 XDG_RUNTIME_DIR=/tmp WINEPREFIX=/mnt/prefix WINEDEBUG=-all "$@"
}

make_prefix() {
  confined WINEDLLOVERRIDES=mscoree,mshtml= sh -c 'wineboot --init && wineserver --wait'
}

for part in debian programs prefix; do once $part; done

# The packages are installed as a user on Windows would get them, with the native modules for that system.
rm -rf "$dir/installed"
mkdir "$dir/installed"
pnpm --filter @shuck/cli --filter @shuck/core pack --pack-destination "$dir/installed" >/dev/null
npm install --prefix "$dir/installed" --os=win32 --cpu=x64 --force --ignore-scripts --silent "$dir"/installed/*.tgz

# Node cannot write to a pipe of Linux's there, and .NET finds no ICU.
trap 'cat "$dir/output"' EXIT
confined WINEDLLOVERRIDES=mshtml= 'WINEPATH=Z:\mnt\programs;Z:\mnt\programs\Library\bin;Z:\mnt\programs\powershell' \
  'SHUCK_PACKAGES=Z:\mnt\installed\node_modules\@shuck' DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_UPDATECHECK=Off POWERSHELL_TELEMETRY_OPTOUT=1 \
  timeout 1500 wine /mnt/programs/node.exe "$@" </dev/null >"$dir/output" 2>&1
