#!/bin/sh
# Writes the random secrets that compose.yaml asks for. An existing file is left as it is.
# Usage: make-secrets.sh [FILE]      (default: infra/.env, which Docker Compose reads)
set -eu

file=${1:-$(dirname "$0")/.env}
if [ -e "$file" ]; then
    echo "$file exists already" >&2
    exit
fi
umask 077
{
    for name in AIRFLOW_PASSWORD MINIO_PASSWORD POSTGRES_PASSWORD REDIS_PASSWORD; do
        echo "$name=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
    done
    for name in AIRFLOW_JWT_SECRET AIRFLOW_SECRET_KEY; do
        echo "$name=$(od -An -N64 -tx1 /dev/urandom | tr -d ' \n')"
    done
    echo "AIRFLOW_FERNET_KEY=$(head -c 32 /dev/urandom | base64 | tr '+/' '-_')"
} >"$file"
echo "Wrote $file" >&2
