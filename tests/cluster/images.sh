#!/bin/bash
# Builds our image from its Dockerfile, and stand-ins for those that cannot be pulled here.
# RELEASED is the last release's folder, whose image is built too.
set -euo pipefail
. "$(dirname "$0")/overlay.sh"
build() { buildah --root "$WORK/storage" --storage-driver overlay "$@"; }
save() { build push --quiet "$1" "docker-archive:$WORK/images/$1.tar:docker.io/library/${2:-$1:test}"; }
mkdir -p "$WORK/images" "$WORK/base"

mmdebstrap --quiet --mode=root --variant=essential --include=python3,python3-venv,libstdc++6,ca-certificates \
    --skip=check/empty bookworm "$WORK/base"
# A build trusts what this machine trusts.
cp /etc/ssl/certs/ca-certificates.crt "$WORK/base/etc/ssl/certs/"
echo 'postgres:x:999:999::/var/lib/postgresql:/bin/sh' >> "$WORK/base/etc/passwd"
base=$(build from scratch)
build add --quiet "$base" "$WORK/base" /
bundle=/etc/ssl/certs/ca-certificates.crt
build config --env PATH=/usr/sbin:/usr/bin --env SSL_CERT_FILE=$bundle --env PIP_CERT=$bundle \
    --env NODE_EXTRA_CA_CERTS=$bundle "$base"
build commit --quiet "$base" base

ours() { build bud --quiet --isolation chroot --build-arg BASE=localhost/base -f "$2/deploy/Dockerfile" -t "$1" "$2"; }
ours released "$RELEASED" &
ours jiule .
save jiule
wait $!
save released jiule:released

# One stand-in for postgres:18 and apache/kafka: their programs, where the chart looks for them.
build add --quiet "$base" "$POSTGRESQL" "$POSTGRESQL"
build add --quiet "$base" "$JAVA" "$JAVA"
build add --quiet "$base" "$KAFKA_JARS" /opt/kafka/libs
build config --stop-signal SIGINT --env "PATH=$POSTGRESQL/bin:$JAVA/lib/jvm/bin:/usr/bin" "$base"
build commit --quiet "$base" stores
save stores

pause=$(build from scratch)
build add --quiet "$pause" "$(command -v busybox)" /busybox
build config --user 65535 --entrypoint '["/busybox", "sleep", "1000d"]' "$pause"
build commit --quiet "$pause" pause
save pause
