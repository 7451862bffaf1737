from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from tests.rig.sources import ROOT
from ullage.bridges.opencode.environment import PLUGIN
from ullage.bridges.pi.bridge import EXTENSION


def test_the_wheel_holds_the_extension_and_the_plugin(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])

    with ZipFile(wheel) as archive:
        assert archive.read("ullage/bridges/pi/ullage.js") == EXTENSION.read_bytes()
        assert archive.read("ullage/bridges/opencode/ullage.js") == PLUGIN.read_bytes()
