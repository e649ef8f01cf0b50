import secrets
import shutil

import pytest

from jiule.local.kafka import Kafka
from jiule.local.postgres import Postgres
from jiule.runtime.errors import SetupError, Unavailable
from jiule.runtime.events.bus import Event, Topic
from jiule.runtime.events.kafka import KafkaBus
from jiule.runtime.postgres.database import Database
from jiule.runtime.postgres.urls import read_url
from jiule.runtime.process.service import Addresses, Lifetime, Service
from jiule.runtime.settings.model import Settings
from jiule.runtime.settings.secrets import Secrets
from tests.harness.certificates import self_signed, signed
from tests.harness.crowd import playing
from tests.harness.rpc import Caller
from tests.harness.site import room
from tests.harness.waiting import until


async def test_grpc_checks_the_certificate_and_its_name(new_site, tmp_path):
    certificate, key = self_signed(tmp_path, "ours", "jiule-wallet", "jiule-dealer", "jiule-table")
    tls = {
        "authority_file": str(certificate),
        "certificate_file": str(certificate),
        "key_file": str(key),
    }
    site = await new_site(grpc_tls=tls, rooms=[room(betting=1)])
    async with playing(await site.launch()):
        stranger, _ = self_signed(tmp_path, "stranger", "jiule-dealer")
        for site.settings["grpc_tls"] in (None, {**tls, "authority_file": str(stranger)}):
            with pytest.raises(Unavailable):
                await Caller(site, "gateway", "dealer").ListKeys()
    misnamed, key = map(str, self_signed(tmp_path, "misnamed", "jiule-wallet"))
    site.settings["grpc_tls"] = {
        "authority_file": misnamed,
        "certificate_file": misnamed,
        "key_file": key,
    }
    await site.dealer.stop(), await site.dealer.launch()
    with pytest.raises(Unavailable, match=r"(?i)name"):
        await Caller(site, "gateway", "dealer").ListKeys()


async def test_postgresql_checks_the_certificate_and_its_name(tmp_path, monkeypatch):
    server = Postgres(tmp_path / "pg", secrets.token_hex(8))
    await server.start(), await server.stop()
    certificate, key = self_signed(server.folder / "data", "server", "127.0.0.1")
    shutil.chown(key, server.folder.owner())
    stranger, _ = self_signed(tmp_path, "stranger", "127.0.0.1")

    async def is_encrypted(authority, host="127.0.0.1", query="sslmode=verify-full"):
        url = server.url().replace("127.0.0.1", host)
        database = Database(f"{url}?{query}&sslrootcert={authority}")
        try:
            async with database.transaction() as connection:
                return await connection.fetchval(
                    "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
                )
        finally:
            database.close()

    await server.start(ssl="on")
    try:
        assert await is_encrypted(certificate)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        for hosted in (
            "connect_timeout=10",
            "sslmode=require&channel_binding=require",
            "ssl=true&pgbouncer=true&keepalives_idle=30&gssencmode=disable",
            "options=-c%20lock_timeout%3D5s&application_name=mine",
        ):
            assert await is_encrypted("system", query=hosted)
        with pytest.raises(SetupError, match="sslrootcert: there is no file"):
            await is_encrypted(tmp_path / "absent")
        named = ("system", "localhost", "sslmode=require")
        bound = "sslmode=require&channel_binding=require"
        assert await is_encrypted("", query=bound)
        monkeypatch.setenv("SSL_CERT_FILE", str(stranger))
        unnamed = [("", "127.0.0.1", bound), (certificate, "localhost", bound)]
        unasked = [(stranger, "127.0.0.1", one) for one in ("", "sslmode=prefer")]
        for wrong in ((stranger,), (certificate, "localhost"), named, *unnamed, *unasked):
            with pytest.raises(Unavailable, match="certificate verify failed"):
                await is_encrypted(*wrong)
    finally:
        await server.stop()


@pytest.mark.parametrize("query", ["gssencmode=require", "sslmode=disable&channel_binding=require"])
def test_a_protection_that_cannot_be_given_is_refused(query):
    with pytest.raises(SetupError, match=query.rpartition("&")[2].partition("=")[0]):
        Database(f"postgresql://u:p@127.0.0.1/d?{query}")


def test_a_protection_may_be_asked_for_in_the_environment(monkeypatch):
    monkeypatch.setenv("PGCHANNELBINDING", "require")
    assert "sslmode=verify-full" in read_url("postgresql://u:p@127.0.0.1/d").urls[0]


async def test_kafka_checks_the_certificate_and_the_password(tmp_path):
    broker = Kafka(tmp_path / "kafka")
    authority = self_signed(tmp_path, "authority")
    certificate, key = signed(authority, tmp_path, "broker", "127.0.0.1")
    stranger, _ = self_signed(tmp_path, "stranger", "127.0.0.1")
    (tmp_path / "both.pem").write_bytes(key.read_bytes() + certificate.read_bytes())
    login = "org.apache.kafka.common.security.plain.PlainLoginModule required"

    def service_with(authority, password):
        kafka = {"servers": [broker.address], "sasl_mechanism": "PLAIN"}
        settings = Settings.model_validate({"kafka": {**kafka, "authority_file": str(authority)}})
        given = Secrets({"JIULE_KAFKA_USERNAME": "jiule", "JIULE_KAFKA_PASSWORD": password})
        return Service("wallet", settings, given, Addresses("", ""), Lifetime())

    await broker.start(
        **{
            "listener.security.protocol.map": "CLIENT:SASL_SSL,CONTROLLER:PLAINTEXT",
            "sasl.enabled.mechanisms": "PLAIN",
            "sasl.mechanism.inter.broker.protocol": "PLAIN",
            "listener.name.client.plain.sasl.jaas.config": (
                f'{login} username="jiule" password="right" user_jiule="right";'
            ),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": str(tmp_path / "both.pem"),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": str(authority[0]),
        }
    )
    try:
        service, heard = service_with(authority[0], "right"), []
        async with service.stack:
            bus = KafkaBus(service)
            bus.subscribe({Topic.TABLES: heard.append})

            async def goes_round():
                try:
                    await bus.publish([Event(Topic.TABLES, "t", b"hello")])
                except Unavailable:
                    return False
                return heard

            assert b"hello" in await until(goes_round, 60)
        for service in (service_with(stranger, "right"), service_with(authority[0], "wrong")):
            async with service.stack:
                with pytest.raises(Unavailable):
                    await KafkaBus(service).publish([Event(Topic.TABLES, "t", b"")])
    finally:
        await broker.stop()
