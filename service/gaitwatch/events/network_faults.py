"""Why a receiver or a broker cannot be reached, in words that say what to check."""

import socket
import ssl

UNTRUSTED = "Its certificate is not trusted, or is for another name. SSL_CERT_FILE names a private authority."
CAUSES: dict[type[BaseException], str] = {
    ssl.SSLCertVerificationError: UNTRUSTED,
    ssl.SSLError: "It does not speak TLS on that port.",
    socket.gaierror: "Its host name is unknown.",
    ConnectionRefusedError: "Nothing listens on that port.",
    ConnectionError: "It closed the connection.",
    TimeoutError: "It does not answer.",
    OSError: "There is no route to it.",
}


def cause_of(error: BaseException | None) -> str:
    """Libraries wrap the system's error in their own."""
    if error is None:
        return "It gave no valid answer."
    for kind, words in CAUSES.items():
        if isinstance(error, kind):
            return words
    return cause_of(error.__cause__ or error.__context__)
