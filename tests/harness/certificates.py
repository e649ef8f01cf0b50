import datetime
import ipaddress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


def self_signed(folder, name, *hosts):
    """Returns the files of a certificate, which is also its own authority, and of its key."""
    return signed(None, folder, name, *hosts)


def signed(authority, folder, name, *hosts):
    """As in many private setups, it lacks extensions that Python 3.13 asks for by default."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    issuer = subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    signer = key
    if authority:
        issuer = x509.load_pem_x509_certificate(authority[0].read_bytes()).subject
        signer = serialization.load_pem_private_key(authority[1].read_bytes(), None)
    names = [
        x509.IPAddress(ipaddress.ip_address(host)) if host[0].isdigit() else x509.DNSName(host)
        for host in hosts or [name]
    ]
    day, serial = datetime.timedelta(days=1), x509.random_serial_number()
    certificate = (
        x509.CertificateBuilder(issuer, subject, key.public_key(), serial, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=not authority, path_length=None), critical=True)
        .sign(signer, hashes.SHA256())
    )
    files = folder / f"{name}.crt", folder / f"{name}.key"
    files[0].write_bytes(certificate.public_bytes(PEM))
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    files[1].write_bytes(key.private_bytes(PEM, *plain))
    files[1].chmod(0o600)
    return files
