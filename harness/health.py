"""What /health says."""

from harness.service import wait_for


def health(service):
    """`ok`, or the code of the fault."""
    answer = service.http.get(f"{service.address}/health", timeout=20)
    assert answer.status_code in (200, 503)
    return answer.json()["status" if answer.is_success else "code"]


def await_health(service, expected="ok"):
    wait_for(lambda: health(service) == expected)
