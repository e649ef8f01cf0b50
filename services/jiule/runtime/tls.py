import ssl
from pathlib import Path


def trusting(authority_file: str | Path | None) -> ssl.SSLContext:
    """Checks the certificate and the name, against that authority or else the system's.

    From Python 3.13, the default context also demands extensions that the private authorities of
    Kubernetes clusters and Kafka operators often leave out. This one is the same on every Python.
    """
    if authority_file is None:
        return ssl.create_default_context()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(authority_file)
    return context
