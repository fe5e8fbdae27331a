"""A real PgBouncer in transaction mode, on loopback, before one database of the tests' Postgres."""

import os
import pwd
import secrets
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from tests.support.programs import program
from tests.support.service import eventually, free_port

# Round robin gives each transaction another server than the last, so nothing can lean on a session by luck.
_CONFIGURATION = """
[databases]
remnant = host={sockets} port=5432 dbname={database} user=remnant
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {folder}/users
pool_mode = transaction
default_pool_size = 6
server_round_robin = 1
"""


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_pgbouncer(database_url):
    """Yields the URL that leads through it."""
    target, port, password = urlsplit(database_url), free_port(), secrets.token_hex(8)
    sockets, options = parse_qs(target.query)["host"][0], {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if os.geteuid() == 0:
            # It refuses root as Postgres does, and is handed the socket's folder as `remnant up` hands it to Postgres.
            nobody, descriptor = pwd.getpwnam("nobody"), os.open(sockets, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            sockets = f"/proc/self/fd/{descriptor}"
            options = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": [], "pass_fds": [descriptor]}
        (folder / "users").write_text(f'"remnant" "{password}"\n')
        configuration = _CONFIGURATION.format(sockets=sockets, database=target.path[1:], port=port, folder=folder)
        (folder / "ini").write_text(configuration)
        log = stack.enter_context((folder / "log").open("w"))
        command = [program("pgbouncer"), folder / "ini"]
        process = stack.enter_context(subprocess.Popen(command, cwd="/", stderr=log, **options))
        stack.callback(process.kill)
        eventually(lambda: process.poll() is not None or accepts(port))
        assert process.poll() is None, (folder / "log").read_text()
        yield f"postgresql://remnant:{password}@127.0.0.1:{port}/remnant"
