"""The drill's own namespace is the platform's machine and the switch. Each other machine has a veth link."""

import os
import subprocess
from pathlib import Path

from tests.drill.namespaces import is_inside
from tests.platform.waiting import wait_until

PLATFORM = "10.77.0.1"
SUBNET = "10.77.0.0/24"


def _ip(*commands, through=()):
    subprocess.run([*through, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def make_switch():
    assert is_inside(), "Interfaces are made only in the drill's own namespace."
    # A bridge would otherwise take its ports' lowest hardware address, and change it when one is pulled.
    _ip(
        "link set lo up",
        "link add switch address 02:00:00:00:00:01 type bridge",
        f"address add {PLATFORM}/24 dev switch",
        "link set switch up",
    )


class Machine:
    """A network namespace, which lasts as long as the namespaces."""

    def __init__(self, number):
        self.address, self._cable = f"10.77.0.{number}", f"cable{number}"
        self._holder = subprocess.Popen(["unshare", "--net", "sleep", "infinity"], stdin=subprocess.DEVNULL)
        namespace = Path(f"/proc/{self._holder.pid}/ns/net")
        wait_until(lambda: namespace.readlink() != Path("/proc/self/ns/net").readlink())
        # Not `ip netns exec`, which mounts a new /sys and so hides the cgroups from the sandbox.
        self._enter = ["nsenter", f"--net={namespace}"]
        _ip(
            f"link add {self._cable} type veth peer name uplink netns {self._holder.pid}",
            f"link set {self._cable} master switch up",
        )
        inside = ["link set lo up", f"address add {self.address}/24 dev uplink", "link set uplink up"]
        _ip(*inside, through=self._enter)

    def command(self, words):
        # Bubblewrap refuses an ordinary user who holds capabilities, as one does in the namespaces.
        plain = [] if os.geteuid() == 0 else ["setpriv", "--ambient-caps=-all", "--inh-caps=-all"]
        return [*self._enter, *plain, *words]

    def cut_off(self):
        """The link stays up, so packets vanish and neither end is told."""
        _ip(f"link set {self._cable} nomaster")

    def reconnect(self):
        _ip(f"link set {self._cable} master switch")
