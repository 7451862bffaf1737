import pytest

pytest.register_assert_rewrite("tests.rig")

from tests.rig.harness import Rig  # noqa: E402
from tests.rig.install import IN_CI  # noqa: E402
from tests.rig.sandbox import Sandbox, require  # noqa: E402
from ullage.scripted import ScriptedModel  # noqa: E402


@pytest.fixture
def model():
    with ScriptedModel() as running:
        yield running


@pytest.fixture
def sandbox(tmp_path_factory):
    # A short path: agents put sockets in their home, and a socket's path is limited.
    box = Sandbox(tmp_path_factory.mktemp("box"))
    yield box
    box.close()


@pytest.fixture
async def rig(model, sandbox):
    require()
    made = Rig(model, sandbox)
    yield made
    await made.close()
    assert not [fault for server in made.servers for fault in server.faults]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        require(*mark.args)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and isinstance(made := getattr(item, "funcargs", {}).get("rig"), Rig):
        report.sections.append(("model requests and server notifications", made.report()))
    return _refuse_skip_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip_in_ci((yield))


def _refuse_skip_in_ci(report):
    if IN_CI and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skips. {report.longrepr[2]}"
    return report
