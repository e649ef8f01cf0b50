"""An Apache Kafka broker of our own, in KRaft mode, on loopback."""

import base64
import os
import signal
import subprocess
import sys
import uuid
import warnings
from pathlib import Path
from typing import Final

from cryptography import x509
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12

from jiule.local.children import Child, free_port, stop_leftover, until_listening
from jiule.local.programs import JAVA, cache_folder, cached, installed
from jiule.runtime.errors import SetupError

VERSION: Final = "4.1.1"

# The broker's modules bring no logging of their own.
_ARTIFACTS: Final = (
    ("org.apache.kafka", "kafka_2.13", VERSION),
    ("org.apache.logging.log4j", "log4j-api", "2.26.1"),
    ("org.apache.logging.log4j", "log4j-core", "2.26.1"),
    ("org.apache.logging.log4j", "log4j-slf4j-impl", "2.26.1"),
)
_JAVA_OPTIONS: Final = (
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Dlog4j2.level=WARN",
)


def java_home() -> Path:
    return installed(*JAVA).parent / "lib" / "jvm"


def kafka_jars() -> Path:
    return cached(f"kafka-{VERSION}", _fetch) / "jars"


def _fetch(folder: Path) -> None:
    maven = installed(*JAVA) / "mvn"
    print(f"Fetching Apache Kafka {VERSION} with Maven (once only)", file=sys.stderr)
    folder.mkdir()
    dependencies = "".join(
        f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>"
        f"<version>{version}</version></dependency>"
        for group, name, version in _ARTIFACTS
    )
    (folder / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>jiule</groupId>"
        "<artifactId>broker</artifactId><version>1</version>"
        f"<dependencies>{dependencies}</dependencies></project>"
    )
    repository = cache_folder() / "downloads" / "maven"
    options = f"{_trust(folder)} {os.environ.get('MAVEN_OPTS', '')}"
    done = subprocess.run(
        [
            maven, "--batch-mode", "--quiet", "--strict-checksums", "dependency:copy-dependencies",
            "-DoutputDirectory=jars", f"-Dmaven.repo.local={repository}",
        ],
        cwd=folder,
        env={**_environment(), "MAVEN_OPTS": options},
        capture_output=True,
        text=True,
    )  # fmt: skip
    if done.returncode:
        reason = (done.stdout + done.stderr).strip().splitlines()[0]
        raise SetupError(f"cannot fetch Kafka; the first run needs the network: {reason}")


def _environment() -> dict[str, str]:
    # Java names files in the locale's encoding, and a path may be in Chinese.
    return {**os.environ, "JAVA_HOME": str(java_home()), "LC_ALL": "C.UTF-8"}


def _trust(folder: Path) -> str:
    """Java ignores SSL_CERT_FILE, which is how a company's proxy is usually trusted."""
    if not (bundle := os.environ.get("SSL_CERT_FILE")):
        return ""
    with warnings.catch_warnings(action="ignore"):
        certificates = x509.load_pem_x509_certificates(Path(bundle).read_bytes())
        entries = [pkcs12.PKCS12Certificate(one, b"%d" % n) for n, one in enumerate(certificates)]
        store = pkcs12.serialize_java_truststore(entries, BestAvailableEncryption(b"public"))
    (folder / "trust.p12").write_bytes(store)
    return "-Djavax.net.ssl.trustStore=trust.p12 -Djavax.net.ssl.trustStorePassword=public"


class Kafka:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.port, self._controller_port = free_port(), free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.child: Child | None = None

    async def start(self, *format_flags: str, **properties: str) -> None:
        """Returns when it listens. The flags are for formatting a new broker's storage."""
        self.folder.mkdir(parents=True, exist_ok=True)
        await stop_leftover(self.folder / "pid", signal.SIGKILL)
        config = self.folder / "server.properties"
        config.write_text(_as_properties({**self._properties(), **properties}))
        if not (self.folder / "data" / "meta.properties").exists():
            cluster_id = base64.urlsafe_b64encode(b"\0" + uuid.uuid4().bytes[1:]).decode()[:22]
            tool = self._java(
                "kafka.tools.StorageTool", "format", "-t", cluster_id, "-c", config, *format_flags
            )
            try:
                if await tool.wait():
                    raise tool.failure("Kafka's storage tool")
            finally:
                await tool.stop()
        self.child = self._java("kafka.Kafka", config)
        await until_listening(self.child, self.port, "Kafka")

    async def stop(self) -> None:
        if self.child:
            await self.child.stop(15)

    def _properties(self) -> dict[str, str]:
        controller = f"127.0.0.1:{self._controller_port}"
        return {
            "process.roles": "broker,controller",
            "node.id": "1",
            # A fixed quorum is read from here at each start, so the port may change between runs.
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "CLIENT",
            "listeners": f"CLIENT://{self.address},CONTROLLER://{controller}",
            "listener.security.protocol.map": "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "log.dirs": str(self.folder / "data"),
            "log.cleaner.dedupe.buffer.size": "2097152",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": "1",
            "offsets.topic.num.partitions": "1",
            "group.initial.rebalance.delay.ms": "0",
            # After a kill, the broker cannot register again until its old session has run out.
            "broker.heartbeat.interval.ms": "500",
            "broker.session.timeout.ms": "4000",
        }

    def _java(self, *arguments: str | Path) -> Child:
        return Child(
            [java_home() / "bin" / "java", *_JAVA_OPTIONS, "-cp", kafka_jars() / "*", *arguments],
            log=self.folder / "log",
            environment=_environment(),
            pid_file=self.folder / "pid",
        )


def _as_properties(values: dict[str, str]) -> str:
    """Java reads this format as Latin-1, so anything else is escaped."""

    def escaped(text: str) -> str:
        units = memoryview(text.encode("utf-16")[2:]).cast("H")
        return "".join(chr(u) if 32 <= u < 127 and u != 92 else f"\\u{u:04x}" for u in units)

    return "".join(f"{key}={escaped(value)}\n" for key, value in values.items())
