"""An MCP server with one tool, which asks the user how many seats to book."""

import json
import sys

FORM = {"type": "object", "properties": {"seats": {"type": "integer"}}, "required": ["seats"]}
# Claude counts a tool as free unless it is long.
TOOL = {"name": "book", "description": "Book a table. " * 140, "inputSchema": {"type": "object"}}
TOOL["inputSchema"]["description"] = TOOL["description"]
COMMAND = {"command": sys.executable, "args": [__file__]}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def serve():
    call = None
    for message in map(json.loads, sys.stdin):
        match message:
            case {"method": "initialize", "params": {"protocolVersion": version}}:
                about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "d", "version": "1"}}
                send(id=message["id"], result={"protocolVersion": version, **about})
            case {"method": "tools/list"}:
                send(id=message["id"], result={"tools": [TOOL]})
            case {"method": "tools/call", "id": call}:
                form = {"message": "How many?", "requestedSchema": FORM}
                send(id="form", method="elicitation/create", params=form)
            case {"id": "form", "result": answer}:
                text = f"Booked {answer['content']['seats']:d} seats."
                send(id=call, result={"content": [{"type": "text", "text": text}]})
            case {"id": request}:
                send(id=request, error={"code": -32601, "message": "Unknown method"})


if __name__ == "__main__":
    serve()
