"""A scripted model on loopback that real agents accept, and that knows each request's true size.

    with ScriptedModel() as model:
        model.on("Why does it fail?", Shell("cat build.log", weight=30_000), Reply("A typo."))
        ...  # point an agent at model.url and prompt it
        model.turns[-1].total  # what a context meter must now read

It speaks Anthropic Messages, OpenAI Responses and Chat Completions. A token is four characters.
"""

from ullage.scripted.model import ScriptedModel
from ullage.scripted.request import Request
from ullage.scripted.script import DIGEST_MARK
from ullage.scripted.steps import Call, Failure, Hold, Reply, Shell, Step

__all__ = [
    "DIGEST_MARK",
    "Call",
    "Failure",
    "Hold",
    "Reply",
    "Request",
    "ScriptedModel",
    "Shell",
    "Step",
]
