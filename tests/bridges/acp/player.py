"""Play the agent's side of a recording: `python player.py FOLDER`.

Each start plays the next `N.jsonl` in the folder, and adds what it hears to `heard.jsonl`. It exits
with an error at the first message that is not the one recorded.
"""

import json
import sys
from pathlib import Path

folder = Path(sys.argv[1])
script = min(folder.glob("[0-9].jsonl"))
entries = [json.loads(line) for line in script.read_text().splitlines()]
script.unlink()

request_ids = {}
for entry in entries:
    message = entry["msg"]
    if entry["dir"] == "from-agent":
        if "method" not in message:
            message["id"] = request_ids[message["id"]]
        print(json.dumps(message), flush=True)
        continue
    line = sys.stdin.readline()
    if not line:
        break
    with (folder / "heard.jsonl").open("a") as log:
        log.write(line)
    heard = json.loads(line)
    if heard.get("method") != message.get("method"):
        sys.exit(f"Expected {message}, and heard {heard}")
    if "method" in message and "id" in message:
        request_ids[message["id"]] = heard["id"]
    elif "method" not in message and heard.get("result") != message.get("result"):
        sys.exit(f"Expected {message}, and heard {heard}")
sys.stdin.read()
