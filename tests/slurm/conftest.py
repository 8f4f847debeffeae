"""A one-node cluster of the real daemons, with its own key, folder and loopback ports."""

import getpass
import os
import socket
import subprocess
import time

import pytest

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
"""


def wait_for(condition, what):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Cluster:
    wait_for = staticmethod(wait_for)

    def __init__(self, folder):
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SLURM_", "SBATCH_"))
        } | {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": os.environ["PATH"] + ":/usr/sbin"}

    def start(self, *words, **options):
        return subprocess.Popen(list(map(str, words)), env=self.environment, text=True, **options)

    def __call__(self, *words):
        with self.start(*words, stdout=subprocess.PIPE) as process:
            return process.stdout.read().strip()


def free_ports():
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


@pytest.fixture(scope="session")
def slurm(tmp_path_factory):
    # The daemons listen on the address of the host's name, so `make test-slurm` renames the host.
    assert socket.gethostname() == "localhost", "run this through `make test-slurm`"
    folder = tmp_path_factory.mktemp("slurm")
    controller_port, node_port = free_ports()
    (folder / "slurm.conf").write_text(
        CONFIGURATION.format(
            host="localhost",
            user=getpass.getuser(),
            folder=folder,
            controller_port=controller_port,
            node_port=node_port,
        )
    )
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    cluster = Cluster(folder)
    files = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed", "log")]
    daemons = []
    with (folder / "daemons.log").open("w") as log:
        try:
            daemons.append(
                cluster.start(
                    "munged",
                    "--foreground",
                    "--force",
                    f"--socket={folder}/munge.socket",
                    *files,
                    stderr=log,
                )
            )
            wait_for((folder / "munge.socket").exists, f"munged; see {log.name}")
            daemons += [
                cluster.start(name, "-D", stdout=log, stderr=log)
                for name in ("slurmctld", "slurmd")
            ]
            wait_for(
                lambda: cluster("sinfo", "-h", "-o", "%T") == "idle", f"the node; see {log.name}"
            )
            yield cluster
            cluster("scancel", "--partition=main")
            wait_for(lambda: not cluster("squeue", "-h"), "the jobs to end")
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()
