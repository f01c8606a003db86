#!/usr/bin/env bash
# Installs the committed HEAD from `npm pack` and from a git URL, each into a scratch prefix, deletes the
# source, and checks that the tour and the web app work. It uses the `node` and `npm` on the PATH.
# `check-install.sh 10` makes the install from git ten times.
set -euo pipefail

checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
server=''
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT
cd "$scratch"

step() { echo "== ${SECONDS}s: $*"; }
fail() { echo "FAILED: $*" >&2; exit 1; }
get() { curl --silent --show-error --fail --noproxy '*' "$@"; }

# The driver's install script takes a ready binary from this folder, so it is compiled at most once.
share_sqlite_binary() {
  local driver=$1/node_modules/better-sqlite3 name
  # It may be missing, or built for another version of Node.
  node -e 'new (require(process.argv[1]))(":memory:")' "$driver" 2>/dev/null || return 0
  name=$(cd "$driver" && node -p '
    const { versions, platform, arch } = process;
    `better-sqlite3-v${require("./package.json").version}-node-v${versions.modules}-${platform}-${arch}.tar.gz`')
  mkdir -p prebuilds
  tar -czf "prebuilds/$name" -C "$driver" build/Release/better_sqlite3.node
  export npm_config_better_sqlite3_local_prebuilds=$scratch/prebuilds
}

check() {
  local prefix=$scratch/$1 link='' origin asset
  local user=(env -i PATH="$PATH" HOME="$prefix/user") cadre=$prefix/bin/cadre
  [ ! -L "$prefix/lib/node_modules/cadre" ] || fail "$1: the install is only a link"
  mkdir "$prefix/user"

  "${user[@]}" "$cadre" tour --json >tour.json || fail "$1: the tour exited with $?"
  node -e '
    const { status, changes } = require("./tour.json");
    process.exitCode = status === "completed" && changes.some((change) => change.status === "landed") ? 0 : 1
  ' || fail "$1: the tour landed nothing"

  : >serve.out
  "${user[@]}" "$cadre" serve --port 0 >serve.out &
  server=$!
  for _ in $(seq 300); do
    link=$(grep -o 'http://[^ ]*' serve.out) && break
    sleep 0.1
  done
  [ -n "$link" ] || fail "$1: cadre serve printed no link"
  origin=${link%/sign-in*}
  get --location --cookie-jar cookies --output page.html "$link"
  grep -q '/assets/[^"]*\.js' page.html || fail "$1: the page names no script"
  for asset in $(grep -o '/assets/[^"]*' page.html); do get --output /dev/null "$origin$asset"; done
  get --cookie cookies --output conversations.json "$origin/api/v1/conversations"
  grep -q bill-splitter conversations.json || fail "$1: the API does not list the tour"

  # Loads the telemetry's code. This command has no span to send.
  "${user[@]}" OTEL_EXPORTER_OTLP_ENDPOINT="$origin" "$cadre" agents list >/dev/null
  kill "$server"
  wait "$server"
  server=''
}

step "packing on Node $(node --version)"
git clone --quiet "$checkout" source
git clone --quiet --bare source source.git
(cd source && npm pack --loglevel=error --pack-destination "$scratch" >/dev/null)
rm -rf source

install() {
  npm install --global --loglevel=error --no-audit --no-fund --prefix "$scratch/$1" "${@:2}"
}

step 'installing the tarball'
share_sqlite_binary "$checkout"
install packed ./cadre-*.tgz
share_sqlite_binary "$scratch/packed/lib/node_modules/cadre"
check packed

for round in $(seq "${1:-1}"); do
  step "installing from git, round $round"
  # npm starts a second global install in its clone. As package.json bundles a dependency, the first waits for that.
  install cloned --install-links "git+file://$scratch/source.git"
  mv source.git away.git
  check cloned
  mv away.git source.git
  rm -rf cloned
done
step "all installs work, and one takes $(du -sm packed/lib | cut -f1) MiB"
