#!/bin/sh
# Writes the random secrets that compose.yaml needs to .env, in the current folder.
set -eu

if [ -e .env ]; then
    echo "error: .env exists. The stores keep the passwords that they first started with, so it is left as it is." >&2
    exit 1
fi

umask 077
for name in POSTGRES_PASSWORD REDIS_PASSWORD QDRANT_API_KEY NEO4J_PASSWORD REMNANT_SERVICE_KEY REMNANT_METRICS_KEY; do
    # Hexadecimal needs no quoting in a URL.
    echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done > .env
echo "Wrote .env."
