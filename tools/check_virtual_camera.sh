#!/usr/bin/env bash
# Sends a chart from the virtual-camera sink through the real v4l2loopback driver, and reads it back with ffmpeg.
# The driver runs in Debian's kernel under qemu, which has no network and sees this machine's files read-only.
#
#   sudo apt-get install qemu-system-x86 busybox-static cpio kmod ffmpeg linux-headers-amd64
#   tools/check_virtual_camera.sh .venv/bin/python
set -euo pipefail
python=$(realpath -s "$(command -v "${1:-python}")")
kernel=$(basename "$(printf '%s\n' /usr/src/linux-headers-*-amd64 | sort -V | tail -1)")
kernel=${kernel#linux-headers-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

apt-get download -qq "linux-image-$kernel" v4l2loopback-dkms
for package in *.deb; do dpkg-deb -x "$package" root; done
make -s -C "/usr/src/linux-headers-$kernel" M="$(echo "$work"/root/usr/src/v4l2loopback-*)" modules
depmod -b root "$kernel"

mkdir -p initrd/{bin,host}
cp /bin/busybox initrd/bin/
modprobe -d root -S "$kernel" --show-depends -a virtio_pci 9pnet_virtio 9p videodev |
    awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >modules
xargs -a modules cp -t initrd root/usr/src/v4l2loopback-*/v4l2loopback.ko

cat >check.py <<'END'
import logging, subprocess, threading, time
import numpy as np
from barefaced import FaceState, Frame, Monitor, Result, SinkError
from barefaced_bridge import VirtualCamera

def read(count):
    command = f"ffmpeg -v error -f v4l2 -i /dev/video0 -frames:v {count} -f rawvideo -pix_fmt bgr24 -"
    raw = subprocess.run(command.split(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True).stdout
    return np.frombuffer(raw, np.uint8).reshape(count, 360, 640, 3)[-1].astype(int)

def refusal():
    try:
        VirtualCamera().open(Monitor(), 30)
    except SinkError as error:
        return error
    raise AssertionError("it opened")

def feed():
    while not done.wait(0.05):
        camera.send(Result(Frame(chart, 0), FaceState(0), image=chart))

logging.basicConfig(level=logging.INFO, format="%(message)s")
colours = np.array([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (90, 150, 220)]], np.uint8)
chart, done = colours.repeat(90, 0).repeat(120, 1), threading.Event()
print("With no driver:", refusal())
subprocess.run("/bin/busybox insmod /run/v4l2loopback.ko devices=1 exclusive_caps=1 card_label=Barefaced".split())
(camera := VirtualCamera(640, 360, 10)).open(Monitor(), 30)
print("A second sender:", refusal())
card = read(3)
assert abs(np.median(card) - 38) <= 2 and card.max() > 150, "no card before the first frame"
threading.Thread(target=feed, daemon=True).start()
image = read(10)
print("Largest colour error:", error := abs(image[90::180, 200::240][:, :2] - colours).max())
assert error <= 4 and image[:, :70].max() <= 2, "the chart is wrong"
done.set()
time.sleep(2)
assert abs(read(10) - card).max() <= 2, "no card after the last frame"
camera.close()
print("PASSED")
END

cat >initrd/init <<END
#!/bin/busybox sh
/bin/busybox --install -s /bin
$(sed 's|.*/|insmod /|' modules)
mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=512000 host /host
mount -t devtmpfs dev /host/dev; mount -t proc proc /host/proc; mount -t sysfs sys /host/sys
mount -t tmpfs run /host/run; cp /v4l2loopback.ko /host/run
PATH=/bin:/usr/bin chroot /host "$python" -uB "$work/check.py"
poweroff -f
END
chmod +x initrd/init
(cd initrd && find . | cpio --quiet -o -H newc) >initrd.cpio

timeout 600 qemu-system-x86_64 -accel tcg -cpu max -m 1500 -nographic -nic none -no-reboot \
    -kernel "root/boot/vmlinuz-$kernel" -initrd initrd.cpio -append "console=ttyS0 quiet panic=-1" \
    -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap </dev/null | tee log
grep -q '^PASSED' log
