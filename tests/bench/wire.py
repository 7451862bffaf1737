"""A blocking JSON-RPC client that notes when each message arrived, before parsing it."""

import json
import queue
import subprocess
import threading
import time
from dataclasses import dataclass

import psutil

from tests.rig.sandbox import kill
from tests.rig.waiting import PATIENCE


@dataclass
class Arrival:
    at: float
    size: int
    message: dict


class Wire:
    """One JSON message a line, as ACP frames them."""

    def __init__(self, command, sandbox, env=None):
        self.spawned = time.time()
        self.process = psutil.Popen(
            command,
            env=sandbox.env | (env or {}),
            cwd=sandbox.workspace,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.arrivals = []
        self._frames = queue.SimpleQueue()
        self._requests = 0
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        tree = self.tree()
        self.process.stdin.close()
        psutil.wait_procs([self.process], timeout=3)
        kill(tree)

    def frame(self, body):
        return body + b"\n"

    def read_frame(self, stream):
        return stream.readline()

    def _read(self):
        while body := self.read_frame(self.process.stdout):
            self._frames.put((time.time(), body))
        self._frames.put((time.time(), b""))

    def send(self, **message):
        self.process.stdin.write(self.frame(json.dumps({"jsonrpc": "2.0", **message}).encode()))
        self.process.stdin.flush()

    def until(self, wanted):
        while True:
            at, body = self._frames.get(timeout=PATIENCE)
            if not body:
                raise EOFError(f"{self.process.args[0]} exited")
            self.arrivals.append(arrival := Arrival(at, len(body), json.loads(body)))
            if wanted(arrival.message):
                return arrival

    def call(self, method, **params):
        self._requests += 1
        self.send(id=self._requests, method=method, params=params)
        reply = self.until(lambda m: "method" not in m and m["id"] == self._requests)
        if "error" in reply.message:
            raise RuntimeError(f"{method}: {reply.message['error']}")
        return reply.message["result"]

    def tree(self):
        return [self.process, *self.process.children(recursive=True)]


class LspWire(Wire):
    def frame(self, body):
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)

    def read_frame(self, stream):
        length = 0
        while header := stream.readline().strip():
            name, _, value = header.partition(b":")
            length = int(value) if name == b"Content-Length" else length
        return stream.read(length)


def cpu_ms(processes):
    """From Linux's clock for each process, because /proc counts only in ticks of 10 ms."""
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes) * 1000


def memory_mib(processes):
    return sum(process.memory_info().rss for process in processes) / 2**20


def ms_since(moment):
    return (time.time() - moment) * 1000
