"""One of the soak's clients: a kept-alive connection, and the rules for what counts as a clear error."""

import collections
import json
import time

from support.daemon import Reply
from support.service import problem


class WorkerLost(Exception):
    """The daemon said clearly that the request's worker was lost."""


class Client:
    def __init__(self, daemon, name):
        self.daemon = daemon
        self.statuses = collections.Counter()
        self.answered = []  # the ids of requests whose reply was read
        self.lost = 0
        self._name = name
        self._connection = daemon.connect()

    def close(self):
        self._connection.close()

    def _call_once(self, method, path, body, headers):
        request_id = f"{self._name}-{len(self.answered)}"
        self._connection.request(method, path, body, {"X-Request-Id": request_id, **(headers or {})})
        reply = Reply.read(self._connection)
        self.answered.append(request_id)
        self.statuses[reply.status] += 1
        assert reply.headers["X-Request-Id"] == request_id
        if reply.status >= 400:
            assert problem(reply, reply.status)["request_id"] == request_id
        return reply

    def call(self, method, path, body=None, headers=None):
        """Waits out a full queue, as a real client would."""
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        while (reply := self._call_once(method, path, body, headers)).status == 429:
            time.sleep(int(reply.headers["Retry-After"]))
        if reply.status == 500:
            self.note_loss(reply.json())
            raise WorkerLost()
        return reply

    def note_loss(self, document):
        assert document["status"] == 500 and "worker was lost" in document["detail"], document
        self.lost += 1

    def fetch(self, path, body, headers=None):
        """Posts what must succeed, and returns the reply."""
        reply = self.call("POST", path, body, headers)
        assert reply.status == 200, reply.body
        return reply

    def refused(self, status, word, path, body, method="POST"):
        """Sends what must get this status, with `word` in the problem."""
        reply = self.call(method, path, body)
        assert reply.status == status and word in reply.body.decode(), (status, word, reply.status, reply.body[:300])
