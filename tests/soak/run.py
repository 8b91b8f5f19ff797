"""`make soak`: many clients send good and bad requests to one daemon, while its worker is killed and stopped.

The harm ends half way, since a worker that is replaced every few seconds cannot show a leak. The readings are taken
over the second half, which one worker serves."""

import argparse
import collections
import concurrent.futures
import json
import pathlib
import random
import signal
import sys
import tempfile
import time
import traceback

import bad
import good
import watch
from client import Client, WorkerLost
from hang import hang_device
from support.daemon import Daemon, wait_for
from support.service import metrics
from support.uploads import asset_id

WEIGHTS = good.WEIGHTS | bad.WEIGHTS
CASES_BETWEEN_HARMS = (50, 300)
SLOWEST_HEALTH_SECONDS = 1
CACHE_MIB = 256


class Soak:
    def __init__(self, daemon, settings):
        self.daemon, self.settings = daemon, settings
        self.clients = [Client(daemon, f"client{i}") for i in range(settings.clients)]
        self.unsent = collections.deque(range(settings.requests))
        self.faults, self.history, self.health_seconds = [], [], []
        self.harms = collections.Counter()
        self.calm = False

    def begun(self):
        return self.settings.requests - len(self.unsent)

    def run_case(self, client, number):
        draw = random.Random(f"{self.settings.seed}/{number}")
        (case,) = draw.choices(list(WEIGHTS), WEIGHTS.values())
        try:
            case(client, draw)
        except WorkerLost:
            pass
        except Exception:
            self.faults.append(f"case {number}, {case.__name__}: {traceback.format_exc(-2)}")
            client.close()

    def serve_client(self, client):
        while self.daemon.process.poll() is None:
            try:
                number = self.unsent.popleft()
            except IndexError:
                break
            self.run_case(client, number)
        client.close()

    def harm(self):
        draw = random.Random(self.settings.seed)
        while (due := self.begun() + draw.randrange(*CASES_BETWEEN_HARMS)) < self.settings.requests / 2:
            wait_for(lambda: self.begun() >= due, "the clients to get on")
            self.harms[watch.harm_worker(self.daemon, draw)] += 1
        wait_for(lambda: self.begun() >= self.settings.requests / 2, "the second half")
        self.daemon.wait_ready()
        self.calm = True

    def observe(self):
        while self.unsent:
            began = time.monotonic()
            assert self.daemon.get("/healthz").status == 200
            self.health_seconds.append(time.monotonic() - began)
            if self.calm:
                assert self.daemon.get("/readyz").status == 200, "a busy daemon was reported as sick"
                self.history.append(watch.readings(self.daemon))
            time.sleep(0.05)

    def run(self):
        with concurrent.futures.ThreadPoolExecutor(len(self.clients) + 2) as threads:
            tasks = [threads.submit(self.serve_client, client) for client in self.clients]
            tasks += [threads.submit(self.harm), threads.submit(self.observe)]
        self.faults += [repr(task.exception()) for task in tasks if task.exception()]

    def expect(self, condition, fault):
        if not condition:
            self.faults.append(fault)

    def check_losses(self):
        samples = metrics(self.daemon)
        restarts = sum(value for name, value in samples.items() if name.startswith("glisk_worker_restarts_total"))
        lost, ended = sum(client.lost for client in self.clients), self.harms["killed"] + self.harms["stopped"]
        print(f"Workers: {dict(self.harms)}; {restarts:.0f} restarts, which cost {lost} requests or points")
        self.expect(restarts == ended, f"{restarts} restarts for {ended} workers that were ended")
        self.expect(lost <= ended, "a lost worker cost more than its own request")

    def check_log(self):
        lines = [json.loads(line) for line in self.daemon.log().splitlines() if not line.startswith("glisk: ")]
        logged = collections.Counter(line["request_id"] for line in lines)
        wrong = [name for client in self.clients for name in client.answered if logged[name] != 1]
        self.expect(not wrong, f"{len(wrong)} requests lack their one log line, such as {wrong[:3]}")

    def check_rest(self, before):
        """With the clients gone, the daemon has just the threads and descriptors that it began with."""
        time.sleep(3)
        after = watch.readings(self.daemon)
        for name in ["daemon descriptors", "daemon threads"]:
            print(f"At rest, {name}: {before[name]} before, {after[name]} after")
            self.expect(after[name] <= before[name] + 1, f"{name} were left over")  # 1: the last call's may be open
        self.expect(metrics(self.daemon)["glisk_budget_used_bytes"] == 0, "a claim on the memory budget was left over")

    def report(self, seconds):
        statuses = sum((client.statuses for client in self.clients), collections.Counter())
        print(f"{self.begun()} cases from {len(self.clients)} clients in {seconds:.0f} s; "
              f"{statuses.total()} replies: {dict(sorted(statuses.items()))}")
        print(f"/healthz took at most {max(self.health_seconds) * 1000:.0f} ms in {len(self.health_seconds)} calls")
        self.expect(max(self.health_seconds) < SLOWEST_HEALTH_SECONDS, "/healthz was slow")
        print("Medians over the four quarters of the second half:")
        self.faults += [f"{name} did not level off" for name in watch.report_levels(self.history)]
        leaked = max(each["uncached GL objects"] for each in self.history)
        self.expect(leaked == 0, f"{leaked:.0f} GL objects have no owner")
        self.expect(max(each["cache MiB"] for each in self.history) <= CACHE_MIB, "the caches passed their limit")


def check_store(data_dir):
    """Every asset is whole, and no unfinished upload is left."""
    for file in (data_dir / "store" / "sha256").iterdir():
        assert asset_id(file.read_bytes()) == "sha256:" + file.name, file
    assert not list((data_dir / "store" / "incoming").iterdir())


def kill_during_uploads(data_dir, draw, rounds=5):
    incoming = data_dir / "store" / "incoming"
    for _ in range(rounds):
        content = draw.randbytes(2_000_000)
        with Daemon("--data-dir", data_dir, wait_ready=False) as daemon:
            with bad.begin_post(daemon, "/v1/assets", content[:draw.randrange(500_000, len(content))], len(content)):
                wait_for(lambda: any(file.stat().st_size for file in incoming.iterdir()), "the upload to begin")
                daemon.expected_status = -signal.SIGKILL
                daemon.process.kill()
                daemon.process.wait()
        with Daemon("--data-dir", data_dir, wait_ready=False) as daemon:
            assert daemon.get("/v1/assets/" + asset_id(content)).status == 404
            check_store(data_dir)
    print(f"Killed during {rounds} uploads: no partial asset")


def render_quietly():
    with Daemon("--devices", 0) as daemon:
        for number in range(good.LIT_SCENES):
            reply = daemon.post("/v1/render", good.lit_request(number))
            assert reply.status == 200, reply.body
            good.QUIET_PICTURES[number] = reply.body
    assert len(set(good.QUIET_PICTURES.values())) == good.LIT_SCENES


def soak_daemon(settings, data_dir):
    """A small cache fills early, and a queue just short of the clients is sometimes full."""
    with Daemon("--devices", 0, "--data-dir", data_dir, "--queue", max(settings.clients - 4, 1),
                "--limit", f"body_bytes={bad.BODY_BYTES},cache_bytes={CACHE_MIB << 20}") as daemon:
        before = watch.readings(daemon)
        soak = Soak(daemon, settings)
        began = time.monotonic()
        soak.run()
        print("\n".join(soak.faults[:10]), end="\n" * bool(soak.faults))
        shown = len(soak.faults)
        soak.report(time.monotonic() - began)
        soak.check_rest(before)
        soak.check_losses()
        soak.check_log()
        print("\n".join(soak.faults[shown:]), end="\n" * bool(soak.faults[shown:]))
    return len(soak.faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000, help="how many cases, of one or two requests each")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seed", type=int, default=0)
    settings = parser.parse_args()
    render_quietly()
    with tempfile.TemporaryDirectory(prefix="glisk-soak-") as folder, concurrent.futures.ThreadPoolExecutor() as side:
        hangs = side.map(hang_device, [False, True])
        faults = soak_daemon(settings, pathlib.Path(folder))
        kill_during_uploads(pathlib.Path(folder), random.Random(settings.seed))
        print("\n".join(hangs))
    print(f"FAILED: {faults} faults" if faults else "Passed")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
