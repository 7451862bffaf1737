from pathlib import PurePath

from ullage.domain.asks import Permission
from ullage.domain.grants import grant_for

WORK = PurePath("/work")


def edit(path):
    return grant_for(Permission("Edit", diff="+x"), [PurePath(path)], WORK)


def test_a_command_covers_only_itself():
    def command(text, title="Run"):
        return grant_for(Permission(title, command=text), [], WORK)

    assert command("npm test") == command("npm test") != command("npm test; rm -r .")
    assert command("npm test") != command("npm test", "Run outside the sandbox")


def test_edits_cover_the_workspace_but_not_its_hidden_files_or_the_outside():
    assert edit("/work/a.py") == edit("/work/src/b.py")
    others = "/work/a.py", "/work/.git/hooks/pre-commit", "/work/.mcp.json", "/workshop/a.py"
    assert len(set(map(edit, others))) == 4
