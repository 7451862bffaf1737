"""An ACP agent that misbehaves as each prompt tells it to, in ways that real ones will not."""

import json
import os
import signal
import subprocess
import sys
import time

STUBBORN = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)"
ORPHANING = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {STUBBORN!r}])"


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def send(**message):
    write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def update(name, **fields):
    send(
        method="session/update",
        params={"sessionId": "s", "update": {"sessionUpdate": name, **fields}},
    )


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


def become_stubborn():
    """Deaf to signals and to its input, with a child and an orphan that are just as deaf."""
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    subprocess.Popen(
        [sys.executable, "-c", STUBBORN], start_new_session=True, env={"HOME": os.environ["HOME"]}
    )
    subprocess.run([sys.executable, "-c", ORPHANING], start_new_session=True, check=True)
    update("tool_call", toolCallId="t", title="sleep 600", kind="execute", status="in_progress")
    time.sleep(600)


def act(text):
    """Returns whether the turn ends."""
    if text == "silent":
        for word in ("one ", "two ", "three"):
            say(word)
        return False
    if text == "stubborn":
        become_stubborn()
    elif text == "garbage":
        write(b'\xff\xfe\n42\n[]\n{"id": {}}\n{"method": 7}\n' + b"[" * 100_000 + b"\n")
        send(method="session/update", params={"sessionId": "s", "update": None})
        update("usage_update", used="many", size=None)
        update("tool_call")
        say("cut \ud83d")
    elif text == "flood":
        for _ in range(200):
            sys.stderr.write("noise " * 20_000 + "\n")
    elif text == "endless line":
        for _ in range(70):
            write(b"x" * 2**20)
        time.sleep(600)
    elif text.isdecimal():
        update("usage_update", used=int(text), size=100_000)
    elif text == "crash":
        subprocess.Popen([sys.executable, "-c", STUBBORN])  # it keeps the output open
        sys.exit("the last words")
    elif text == "torrent":
        for n in range(600):
            output = [
                {"type": "content", "content": {"type": "text", "text": f"{n} " + "y" * 60_000}}
            ]
            update(
                "tool_call",
                toolCallId=str(n),
                title=f"call {n}",
                status="completed",
                content=output,
            )
    say(f"heard {text}")
    return True


def main():
    for line in sys.stdin.buffer:
        message = json.loads(line)
        match message.get("method"):
            case "initialize":
                result = {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
            case "session/new":
                modes = [{"id": name, "name": name} for name in ("default", "plan")]
                result = {
                    "sessionId": "s",
                    "modes": {"currentModeId": "default", "availableModes": modes},
                }
            case "session/prompt":
                if not act(message["params"]["prompt"][-1]["text"]):
                    waiting = message["id"]
                    continue
                result = {"stopReason": "end_turn"}
            case "session/cancel":
                send(id=waiting, result={"stopReason": "cancelled"})
                continue
            case _:
                result = {}
        send(id=message["id"], result=result)


if __name__ == "__main__":
    main()
