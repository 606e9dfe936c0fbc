"""Writes .env with new secrets, and switches the compose profile `cluster` on: python3 docker/cluster_env.py"""

import os
import secrets
import sys
from pathlib import Path

FILE = Path(".env")

if FILE.exists():
    sys.exit(f"{FILE} exists already. New secrets would lock out the stored data; move it away if you mean to.")
# nats.conf would read a password that starts with a digit as a number.
database, broker = (f"p{secrets.token_hex(24)}" for _ in range(2))
values = {
    "COMPOSE_PROFILES": "cluster",
    "POSTGRES_PASSWORD": database,
    "NATS_PASSWORD": broker,
    "GAITWATCH_DATABASE_URL": f"postgresql://gaitwatch:{database}@postgres/gaitwatch",
    "GAITWATCH_NATS_URL": f"nats://gaitwatch:{broker}@nats:4222",
    "GAITWATCH_CLUSTER_KEY": secrets.token_hex(32),
}
os.umask(0o077)
FILE.write_text("".join(f"{name}={value}\n" for name, value in values.items()))
