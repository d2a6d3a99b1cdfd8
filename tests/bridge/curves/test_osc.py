import socket
import subprocess

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket

from barefaced import ACTION_UNITS, CURVES, SinkError
from barefaced_bridge import Osc
from barefaced_bridge.curves.vmc import Vmc
from fakes import record, result, wait_until


def test_a_frame_fits_the_mtu_and_ends_with_its_marker(receiver):
    sink = Osc(receiver.getsockname()[1], prefix="/ada", mirror=True)
    record(sink, [result(15, EyeBlinkLeft=np.float32(0.5), AU12=1, HeadPitch=0.25, JawOpen=np.nan)])
    messages = {}
    while "/ada/frame" not in messages:
        data = receiver.recv(65536)
        assert len(data) <= 1200
        messages |= {timed.message.address: timed.message.params for timed in OscPacket(data).messages}
    assert list(messages)[-1] == "/ada/frame"
    assert messages.pop("/ada/frame") == pytest.approx([15, 0.5, 1, 0, 0.9])
    assert dict(zip(CURVES, messages.pop("/ada/curves"), strict=True))["EyeBlinkRight"] == 0.5
    assert dict(zip(ACTION_UNITS, messages.pop("/ada/aus"), strict=True))["AU12"] == 1
    assert len(messages) == 61 + len(ACTION_UNITS) + len(result().expression.sided_units)
    moving = {address: value for address, (value,) in messages.items() if value != 0}
    assert moving == {"/ada/shape/EyeBlinkRight": 0.5, "/ada/rotation/HeadPitch": 0.25, "/ada/au/AU12": 1}


@pytest.mark.parametrize(
    ("sink", "jaw", "last"),
    [
        (Osc, "/barefaced/shape/JawOpen f 0.250000\n", "/barefaced/frame ifiif 3 0.100000 1 0 0.900000\n"),
        (Vmc, '/VMC/Ext/Blend/Val sf "JawOpen" 0.250000\n', "/VMC/Ext/Blend/Apply"),
    ],
)
def test_liblo_reads_it(program, tmp_path, sink, jaw, last):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = tmp_path / "dump.txt"
    with log.open("w") as out, subprocess.Popen([program("oscdump"), "-L", str(port)], stdout=out) as dump:
        try:
            wait_until(lambda: record(sink(port), [result(3, JawOpen=0.25)]) or log.read_text().count(last) > 1)
        finally:
            dump.kill()
    assert jaw in log.read_text()


@pytest.mark.parametrize("prefix", ["", "face", "/a b", "/a/", "/*"])
def test_a_bad_prefix_is_refused(prefix):
    with pytest.raises(SinkError, match="OSC address"):
        Osc(prefix=prefix)
