#!/bin/bash
# cluster.sh COMMAND...: runs the command beside a real Slurm with nodes n1 to n4, of 16 CPUs each.
#
# The daemons get network, process, mount and host-name namespaces of their own: they reach only
# their own loopback device, and end with the command. Needs root. Exits 77 where it cannot run.
set -eu

isolate=(unshare --net --uts --pid --mount-proc --kill-child)
if [[ $$ != 1 ]]; then
  if ! hash slurmctld slurmd sbatch munged ip || ! "${isolate[@]}" true; then
    echo "skipped: needs root, slurmctld, slurmd, slurm-client, munge and iproute2"
    [[ -z ${CI:-} ]] && exit 77
    exit 1
  fi
  exec "${isolate[@]}" bash "$0" "$@"
fi

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
chmod a+rx "$home"  # munged insists
mount -t tmpfs none /dev/shm

# mpirun recognises its own node by the host's name.
hostname n1
echo "127.0.0.1 localhost n1 n2 n3 n4" >"$home/hosts"
mount --bind "$home/hosts" /etc/hosts
ip link set lo up
ip address add 127.0.1.1/8 dev lo  # the resolver returns nothing until there is a second address

mkdir "$home"/{state,n{1..4}{,/spool,/tmp}}
echo "CgroupPlugin=cgroup/v1" >"$home/cgroup.conf"
export SLURM_CONF=$home/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=graphbsp
SlurmUser=root
SlurmctldHost=n1
AuthInfo=socket=$home/munge
StateSaveLocation=$home/state
SlurmctldPidFile=$home/state/pid
SlurmctldLogFile=$home/state/log
SlurmdSpoolDir=$home/%n/spool
SlurmdPidFile=$home/%n/pid
SlurmdLogFile=$home/%n/log
TmpFS=$home/%n/tmp
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MessageTimeout=60
MailProg=/bin/true
NodeName=n[1-4] NodeHostname=n1 NodeAddr=127.0.0.1 Port=[6821-6824] CPUs=16
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
PartitionName=all Nodes=n[1-4] Default=YES PriorityTier=1 GraceTime=60
PartitionName=urgent Nodes=n[1-4] PriorityTier=2
END

mungekey --create --keyfile="$home/key"
munged --socket="$home/munge" --key-file="$home/key" --seed-file="$home/seed" \
  --pid-file="$home/munge.pid" --log-file="$home/munge.log"
slurmctld
for node in n{1..4}; do slurmd -N "$node"; done
until [[ $(sinfo --noheader --states=idle --format=%D) == 4 ]]; do
  if ((SECONDS > 60)); then
    tail "$home"/*/log
    exit 1
  fi
  sleep 0.2
done

# The nodes share one /dev/shm, which Open MPI's shared-memory transport does not expect.
export OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
"$@" || { tail -n 4 "$home"/*/log; exit 1; }
