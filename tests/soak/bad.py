"""Requests that must be refused, and clients that leave. Each takes a Client and a random.Random."""

import json
import socket
import time

from good import colour, glowing
from support.uploads import asset_id, png, showing_material, showing_model, zip_of

BODY_BYTES = 200_000  # the daemon's limit


def sound_request(draw):
    return glowing(draw, colour(draw), colour(draw))


def cut_json(client, draw):
    text = json.dumps(sound_request(draw)).encode()
    client.refused(400, "line", draw.choice(["/v1/render", "/v1/sweep"]), text[:draw.randrange(1, len(text))])


def noise(client, draw):
    client.refused(400, "line", "/v1/render", b"}" + draw.randbytes(draw.randrange(2000)))


def bad_field(client, draw):
    request = sound_request(draw)
    key, value = draw.choice([("widht", 8), ("width", "wide"), ("height", -1), ("images", ["smell"]), ("seed", [])])
    request["output"][key] = value
    client.refused(422, "/output/" + key, "/v1/render", request)


def over_a_limit(client, draw):
    word, body = draw.choice([("pixels", {"output": {"width": 8000, "height": 8000}}),
                              ("samples", {"output": {"samples": 60000}}),
                              ("body_bytes", b" " * (BODY_BYTES + draw.randrange(1, 100_000)))])
    client.refused(413, word, "/v1/render", body)


def chunked_over_the_limit(client, draw):
    chunks = [b" " * (BODY_BYTES // 2)] * draw.randrange(3, 6)
    reply = client.call("POST", "/v1/render", chunks)
    assert reply.status == 413, reply.body


def absent_asset(client, draw):
    name = asset_id(draw.randbytes(16))
    client.refused(422, name, "/v1/render", showing_material(base_color_map=name))


def damaged_asset(client, draw):
    whole, request_for = draw.choice([(png(colour(draw)), lambda name: showing_material(base_color_map=name)),
                                      (zip_of({"a.gltf": draw.randbytes(99)}), showing_model)])
    name = client.fetch("/v1/assets", whole[:draw.randrange(9, 45)]).json()["id"]
    client.refused(422, "/scene/", "/v1/render", request_for(name))


def wrong_digest(client, draw):
    client.refused(422, "sha256", "/v1/assets?sha256=" + "0" * 64, draw.randbytes(1000))


def wrong_call(client, draw):
    if draw.random() < 0.5:
        client.refused(404, "/v1/render", f"/{draw.getrandbits(64):x}%0a%22%ff", None, "GET")
    else:
        client.refused(405, "POST", "/v1/render", None, draw.choice(["GET", "PUT", "DELETE"]))


def begin_post(daemon, path, body, size):
    """Claims a body of `size` bytes, sends `body`, and returns the socket."""
    connection = socket.create_connection(("127.0.0.1", daemon.port))
    connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode() + body)
    return connection


def leave_mid_body(client, draw):
    with begin_post(client.daemon, draw.choice(["/v1/render", "/v1/assets"]), draw.randbytes(20_000), 90_000):
        time.sleep(draw.uniform(0, 0.05))


def leave_unanswered(client, draw):
    """Some leave the queue, and some a render or a sweep that has begun."""
    request = sound_request(draw)
    path, document = draw.choice([("/v1/render", request), ("/v1/sweep", {
        "base": request, "grid": {"/output/seed": [0, 1, 2, 3]}})])
    body = json.dumps(document).encode()
    with begin_post(client.daemon, path, body, len(body)):
        time.sleep(draw.uniform(0, 1))


WEIGHTS = {cut_json: 6, noise: 3, bad_field: 7, over_a_limit: 5, chunked_over_the_limit: 1, absent_asset: 3,
           damaged_asset: 4, wrong_digest: 1, wrong_call: 4, leave_mid_body: 3, leave_unanswered: 3}
