"""A certificate for loopback."""

import subprocess

REQUEST = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"


def self_signed(folder):
    """The settings that serve HTTPS with it."""
    certificate = folder / "cert.pem"
    key = folder / "key.pem"
    arguments = [*REQUEST.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(["openssl", *arguments], check=True, capture_output=True)
    return {"tls_cert": certificate, "tls_key": key}
