"""Small cameras on loopback, for the faults that a real RTSP server will not cause."""

import hashlib
import re
import socketserver
import ssl
import struct
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import suppress
from itertools import count, islice

import av
import cv2

from gaitwatch.video.clip import clip_frames

FPS = 25
RTP_HZ = 90_000
RTP_START = 123_456_789  # cameras draw it at random. FFmpeg takes 0 for "not yet known", and repeats a stamp
RTP_PAYLOAD = 1200
NONCE = "0123456789abcdef"
SDP = "v=0\r\ns=mock\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\n"


class MockCamera(socketserver.ThreadingTCPServer):
    """A server on loopback that misbehaves as a given camera does."""

    daemon_threads = True
    block_on_close = False

    def __init__(self, serve, tls=None):
        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                with suppress(OSError):
                    serve(self.rfile, self.wfile)

        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def self_signed(folder):
    """Writes key.pem and cert.pem, and gives a server's context with them."""
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=camera -keyout key.pem -out cert.pem"
    )
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    return context


def silent(reader, _writer):
    reader.read()


def late(serve, delay_s):
    def serve_late(reader, writer):
        time.sleep(delay_s)
        serve(reader, writer)

    return serve_late


def download(file, duration_s=0):
    """Sends a file over HTTP, spread over that time."""
    data = file.read_bytes()
    pieces = max(duration_s * FPS, 1)

    def serve(reader, writer):
        read_request(reader)
        writer.write(b"HTTP/1.0 200 OK\r\n\r\n")
        for index in islice(paced(), pieces):
            writer.write(data[index * len(data) // pieces : (index + 1) * len(data) // pieces])

    return serve


def mjpeg(clip, fps=FPS):
    jpegs = [cv2.imencode(".jpg", frame.to_bgr())[1].tobytes() for frame in clip_frames(clip)]

    def serve(reader, writer):
        read_request(reader)
        writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n\r\n")
        for index in paced(fps):
            jpeg = jpegs[index] if index < len(jpegs) else jpegs[-1]
            writer.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg))

    return serve


def rtsp(clip, login=None, shift=lambda index: 0, sdp=SDP, first_frame=0, setup="200 OK", digests=()):
    """Loops an H.264 clip over interleaved TCP. `shift` is added to each frame's RTP time; `setup` answers SETUP.

    The login is asked for by each of the algorithms in `digests`, or else by Basic.
    """
    with av.open(clip) as container:
        annex_b = av.BitStreamFilterContext("h264_mp4toannexb", container.streams.video[0])
        frames = [bytes(each) for packet in container.demux() if packet.size for each in annex_b.filter(packet)]

    offers = [f'Digest realm="mock", nonce="{NONCE}", algorithm={name}' for name in digests] or ['Basic realm="mock"']

    def serve(reader, writer):
        request = ""
        while not request.startswith("PLAY") or not allowed(request):
            if not (request := read_request(reader)):
                return
            status = "200 OK"
            headers = "Session: 1\r\nTransport: RTP/AVP/TCP;interleaved=0-1\r\n"
            body = ""
            if not allowed(request):
                status = "401 Unauthorized"
                headers = "".join(f"WWW-Authenticate: {offer}\r\n" for offer in offers)
            elif request.startswith("DESCRIBE"):
                headers = f"Content-Type: application/sdp\r\nContent-Length: {len(sdp)}\r\n"
                body = sdp
            elif request.startswith("SETUP"):
                status = setup
            sequence = re.search(r"CSeq: \d+", request)[0]
            writer.write(f"RTSP/1.0 {status}\r\n{sequence}\r\n{headers}\r\n{body}".encode())
        numbers = count()
        for index in paced():
            stamp = (RTP_START + index * RTP_HZ // FPS + shift(index)) % 2**32
            payloads = list(rtp_payloads(frames[(first_frame + index) % len(frames)]))
            for payload in payloads:
                marked = 96 | 0x80 * (payload is payloads[-1])
                header = struct.pack(">BBHII", 0x80, marked, next(numbers) % 2**16, stamp, 1)
                writer.write(struct.pack(">cBH", b"$", 0, len(header + payload)) + header + payload)

    def allowed(request):
        if digests:
            return any(f'response="{digest_response(name, login, request)}"' in request for name in digests)
        return login is None or f"Basic {b64encode(login.encode()).decode()}\r\n" in request

    return serve


def digest_response(algorithm, login, request):
    """RFC 7616, without a quality of protection."""

    def hashed(*parts):
        return hashlib.new(algorithm.replace("-", ""), ":".join(parts).encode()).hexdigest()

    user, password = login.split(":", 1)
    method, uri, _ = request.split(maxsplit=2)
    return hashed(hashed(user, "mock", password), NONCE, hashed(method, uri))


def rtp_payloads(frame):
    """RFC 6184: small NAL units whole, large ones as FU-A fragments."""
    for unit in re.split(b"\0?\0\0\1", frame)[1:]:
        if len(unit) <= RTP_PAYLOAD:
            yield unit
            continue
        for start in range(1, len(unit), RTP_PAYLOAD):
            ends = 0x80 * (start == 1) | 0x40 * (start + RTP_PAYLOAD >= len(unit))
            yield bytes([unit[0] & 0xE0 | 28, ends | unit[0] & 0x1F]) + unit[start : start + RTP_PAYLOAD]


def read_request(reader):
    lines = []
    while (line := reader.readline()).strip():
        lines.append(line)
    return b"".join(lines).decode()


def paced(fps=FPS):
    began = time.monotonic()
    for index in count():
        time.sleep(max(began + index / fps - time.monotonic(), 0))
        yield index
