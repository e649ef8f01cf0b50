from jiule.local.programs import installed
from tests.harness.tools import tool, unpacked


def kubernetes():
    # 1.34 is the last whose kubelet starts on cgroup v1 without being asked to.
    parts = "server", "node", "client"
    return installed(*(f"kubernetes-{part}=1.34" for part in parts), "etcd", "coredns")


def debian():
    """A tree to lay over this machine's own, inside a mount namespace."""
    names = "containerd runc buildah containernetworking-plugins iproute2 iptables mmdebstrap"
    return unpacked(*names.split(), "busybox-static")


def search_path():
    return f"{kubernetes()}:{tool('helm').parent}:/usr/sbin:/usr/bin:/sbin:/bin"


def traefik():
    return installed("traefik=3.7") / "traefik"


def prometheus():
    """Debian's is built without Kubernetes' discovery."""
    return installed("prometheus") / "prometheus"


def alertmanager():
    return unpacked("prometheus-alertmanager") / "usr/bin/prometheus-alertmanager"
