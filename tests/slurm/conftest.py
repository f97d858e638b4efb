import contextlib
import os
import socket
import subprocess

import pytest
from cluster import SLURM_CONF, output_of, wait_until


@pytest.fixture(scope="session", autouse=True)
def _cluster(tmp_path_factory):
    if "WIGNER_OWN_CLUSTER" not in os.environ:
        pytest.skip("start it with scripts/test-slurm")
    folder = tmp_path_factory.mktemp("cluster")
    socket.sethostname("localhost")
    output_of("ip", "link", "set", "lo", "up")
    # getaddrinfo gives IPv4 answers only on a machine that has a second such address.
    output_of("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    (folder / "slurm.conf").write_text(SLURM_CONF.format(folder=folder))
    (folder / "gres.conf").write_text("Name=gpu File=/dev/null\n")
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    output_of("/usr/sbin/mungekey", f"--keyfile={folder}/munge.key")
    files = ("key-file", "pid-file", "seed-file", "log-file")
    munged = ["/usr/sbin/munged", "--foreground", "--force", f"--socket={folder}/munge.socket"]
    munged += [f"--{name}={folder}/munge.{name.removesuffix('-file')}" for name in files]

    with contextlib.ExitStack() as daemons:

        def start(*command):
            daemons.callback(daemons.enter_context(subprocess.Popen(command)).terminate)

        start(*munged)
        wait_until((folder / "munge.socket").exists, 10)
        start("/usr/sbin/slurmctld", "-D")
        start("/usr/sbin/slurmd", "-D")
        wait_until(lambda: output_of("sinfo", "--noheader", "--format=%t") == "idle", 60)
        yield
