"""Who may call: the token, and on loopback without one the Host and Origin rules."""

import pytest

from support.daemon import Daemon, run_glisk
from support.service import assert_renders, problem, tiny

TOKEN = "s3cret-Token_of.the+test"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    path = tmp_path_factory.mktemp("token") / "my tökén.txt"
    path.write_bytes(b"\xef\xbb\xbf" + TOKEN.encode() + b"\r\n")
    with Daemon(env={"GLISK_TOKEN_FILE": str(path)}) as running:
        yield running
        assert TOKEN[:-1] not in running.log()


@pytest.mark.parametrize("value", [None, "", "Bearer", "Bearer ", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x",
                                   f"Bearer {TOKEN.lower()}", f"Basic {TOKEN}", TOKEN])
def test_without_the_token_nothing_is_served(guarded, value):
    headers = {} if value is None else {"Authorization": value}
    for reply in [guarded.post("/v1/render", tiny(), headers), guarded.get("/v1/info", headers),
                  guarded.get("/v1/schema", headers), guarded.get("/nowhere", headers)]:
        assert TOKEN[:-1] not in problem(reply, 401)["detail"]
        assert reply.headers["WWW-Authenticate"] == "Bearer"


def test_with_the_token_any_host_and_origin_will_do(guarded):
    assert_renders(guarded, {"Authorization": f"Bearer {TOKEN}"})
    assert_renders(guarded, {"Authorization": f"bearer {TOKEN}", "Host": "a.example", "Origin": "https://b.example"})


def test_probes_need_no_token(guarded):
    assert guarded.get("/healthz").status == guarded.get("/readyz").status == 200


@pytest.mark.parametrize("header, value", [
    ("Host", "site.example"),
    ("Host", "site.example:{port}"),
    ("Host", "localhost.site.example"),
    ("Host", "127.0.0.1.site.example:{port}"),
    ("Host", "localhost:{port}@site.example"),
    ("Origin", "http://site.example:{port}"),
    ("Origin", "http://localhost.site.example:{port}"),
    ("Origin", "http://localhost:1"),
    ("Origin", "null"),
])
def test_a_web_page_cannot_drive_a_local_daemon(daemon, header, value):
    headers = {header: value.format(port=daemon.port)}
    assert header in problem(daemon.post("/v1/render", tiny(), headers), 403)["detail"]
    problem(daemon.get("/v1/info", headers), 403)


@pytest.mark.parametrize("header, value", [
    ("Host", "LocalHost:{port}"),
    ("Host", "[::1]:{port}"),
    ("Host", "127.0.0.1:9"),  # as through a tunnel
    ("Origin", "http://127.0.0.1:{port}"),
    ("Origin", "http://localhost:{port}"),
])
def test_local_names_are_served(daemon, header, value):
    assert_renders(daemon, {header: value.format(port=daemon.port)})


def test_listening_beyond_loopback_needs_a_decision():
    run = run_glisk("serve", "--host", "0.0.0.0", "--port", 0)
    assert run.returncode == 2
    assert "--token-file" in run.stderr and "--no-auth" in run.stderr


@pytest.mark.parametrize("content", [None, b"", b" \r\n", b"one\ntwo\n", TOKEN.encode("utf-16")])
def test_an_unusable_token_file_never_means_no_token(tmp_path, content):
    if content is not None:
        (tmp_path / "token").write_bytes(content)
    run = run_glisk("serve", "--port", 0, "--token-file", tmp_path / "token")
    assert run.returncode == 1
    assert "token" in run.stderr and "listening" not in run.stderr
