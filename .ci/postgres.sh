# start_postgres FOLDER: starts a throwaway cluster of Debian's PostgreSQL on a free port, and sets POSTGRES_URL.

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

apt_install() {
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# PostgreSQL refuses to run as root.
as_postgres() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi; }

newest_initdb() { ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null | sort -V | tail -n 1 || true; }

free_port() {
  node -e "const s = require('net').createServer().listen(0, '127.0.0.1', () => {
    process.stdout.write(String(s.address().port));
    s.close();
  })"
}

start_postgres() {
  POSTGRES_BIN=$(dirname "$(newest_initdb)")
  POSTGRES_DIR=$1
  mkdir "$POSTGRES_DIR"
  [ "$(id -u)" != 0 ] || chown postgres "$POSTGRES_DIR"

  local port
  port=$(free_port)
  as_postgres "$POSTGRES_BIN/initdb" -D "$POSTGRES_DIR/data" -U postgres -A trust -E UTF8 --locale C.UTF-8 -N >/dev/null
  # No test cuts this server's power, so it need not wait for the disk.
  as_postgres "$POSTGRES_BIN/pg_ctl" -D "$POSTGRES_DIR/data" -l "$POSTGRES_DIR/log" -w -s start \
    -o "-p $port -k $POSTGRES_DIR -c listen_addresses=127.0.0.1 -c max_connections=300 -c fsync=off"
  POSTGRES_URL="postgres://postgres@127.0.0.1:$port/postgres"
}

stop_postgres() {
  [ -z "${POSTGRES_URL-}" ] || as_postgres "$POSTGRES_BIN/pg_ctl" -D "$POSTGRES_DIR/data" -m immediate -s stop || true
}
