from contextlib import asynccontextmanager

from jiule.local.children import Child, free_port, until_listening
from jiule.local.postgres import Postgres
from tests.harness.site import PASSWORDS
from tests.harness.tools import libraries_of, tool


@asynccontextmanager
async def pgbouncer(postgres, tmp_path):
    """In transaction mode. Yields its port."""
    program, port = tool("pgbouncer"), free_port()
    users = "".join(f'"jiule_{role}" "{password}"\n' for role, password in PASSWORDS.items())
    folder = Postgres(tmp_path / "bouncer", "")
    folder.folder.mkdir()
    (folder.folder / "users").write_text(users)
    (folder.folder / "ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\nlisten_port = {port}\n"
        "listen_addr = 127.0.0.1\nunix_socket_dir =\npool_mode = transaction\n"
        "default_pool_size = 3\n"
        f"auth_type = scram-sha-256\nauth_file = {folder.folder}/users\n"
    )
    as_nobody = ["--user=nobody"] if folder._user else []
    command = [program, *as_nobody, folder.folder / "ini"]
    bouncer = Child(command, log=tmp_path / "log", environment=libraries_of(program))
    try:
        await until_listening(bouncer, port, "PgBouncer")
        yield port
    finally:
        await bouncer.stop()
