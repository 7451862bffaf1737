"""The demo's little project, what the user asks about it, and what the model is told to answer.

The tools really run. Their results are given a weight, so that a few lines fill a large window.
"""

from pathlib import Path

from ullage.scripted import Call, Reply, ScriptedModel, Shell

_FILES = {
    "importer.py": "def fields(line):\n    return line.split(',')\n",
    "test_importer.py": (
        "import unittest\n\nfrom importer import fields\n\n\n"
        "class Fields(unittest.TestCase):\n"
        "    def test_quoted_comma(self):\n"
        "        self.assertEqual(fields('7,\"Oak, French\"'), ['7', 'Oak, French'])\n"
    ),
    "nightly.log": "row 7 dropped: expected 2 fields, got 3\n",
    "orders.csv": '6,Chestnut\n7,"Oak, French"\n',
    "archive.csv": '1,"Oak, American"\n',
}

PROMPTS = (
    "Why does the nightly import drop rows?",
    "How much of our data is affected?",
    "Fix it and run the tests.",
    "/compact",
    "Write the changelog line.",
)


def write_project(workspace: Path) -> None:
    workspace.mkdir()
    for name, text in _FILES.items():
        (workspace / name).write_text(text, encoding="utf-8")


def teach(model: ScriptedModel, workspace: Path, pace: float) -> None:
    def say(text: str, *calls: Call | Shell, cached: float = 0.9) -> Reply:
        return Reply(text, calls, cached=cached, pace=pace)

    source = str(workspace / "importer.py")
    fixed = "import csv\n\n\ndef fields(line):\n    return next(csv.reader([line]))\n"
    edit = {"file_path": source, "old_string": _FILES["importer.py"], "new_string": fixed}
    why, how_much, fix, _, changelog = PROMPTS
    model.on(
        why,
        say("I'll start with last night's log.", Shell("cat nightly.log", 118_000), cached=0),
        say("", Call("Read", {"file_path": source}, 8_000)),
        say("`fields()` splits on every comma, so a **quoted comma** breaks its row."),
    )
    model.on(
        how_much,
        say("Let me search for quoted fields.", Shell("""grep -n '"' orders.csv""", 104_000)),
        say("The archive may have them too.", Shell("""grep -n '"' archive.csv""", 83_000)),
        say("Now I'll count the rows.", Shell("wc -l orders.csv archive.csv")),
        say("Two rows in three have a quoted comma, and both were dropped."),
    )
    model.on(
        fix,
        say("The `csv` module handles quoting.", Call("Edit", edit)),
        say("", Shell("python3 -m unittest -v", 36_000)),
        say("They pass. One last look at the file.", Shell("cat importer.py")),
        say("Fixed. The window is nearly full, so this is a good moment to compact."),
    )
    model.on_summary(
        say(
            "The import dropped rows because `fields()` split on quoted commas. "
            "It now uses `csv.reader`, and the tests pass. The changelog is still to do."
        )
    )
    model.on(changelog, say("*Fixed: rows with a quoted comma are no longer dropped.*", cached=0.5))
