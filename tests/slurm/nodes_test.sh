#!/bin/bash
# nodes_test.sh PROGRAM: on four nodes, a graph that fits one sends only control and rows between them.
#
# The nodes are network namespaces with host names of their own, joined by a bridge that counts what
# they send. They reach nothing else, and end with the test. Needs root. Exits 77 where it cannot run.
set -eu

isolate=(unshare --net --uts --pid --mount-proc --kill-child)
if [[ $$ != 1 ]]; then
  if ! hash ip h5diff || ! "${isolate[@]}" sh -c 'ip link add name b0 type bridge && ip link add name v0 type veth'; then
    echo "skipped: needs root, iproute2, hdf5-tools, and a kernel with bridges and veth"
    [[ -z ${CI:-} ]] && exit 77
    exit 1
  fi
  exec "${isolate[@]}" bash "$0" "$@"
fi

graphbsp=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'echo "failed: $BASH_COMMAND"' ERR
cd "$folder"

mount -t tmpfs none /run
hostname head
echo "127.0.0.1 localhost
10.0.0.9 head" >hosts
ip link set lo up
ip link add name bridge0 up type bridge
ip address add 10.0.0.9/24 dev bridge0
for i in 1 2 3 4; do
  echo "10.0.0.$i n$i" >>hosts
  ip netns add "n$i"
  ip link add name "wire$i" up master bridge0 type veth peer name eth0 netns "n$i"
  ip -n "n$i" address add "10.0.0.$i/24" dev eth0
  for device in lo eth0; do ip -n "n$i" link set "$device" up; done
done
mount --bind hosts /etc/hosts

# In place of ssh. A node has its own shared memory, so only ranks of one node can use it together.
cat >enter <<'END'
#!/bin/bash
node=$1
shift
exec ip netns exec "$node" unshare --uts --mount bash -c "hostname $node; mount -t tmpfs none /dev/shm; $*"
END
chmod +x enter
export OMPI_MCA_plm_rsh_agent=$folder/enter OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_btl=self,vader,tcp
export PRTE_MCA_plm_ssh_agent=$folder/enter PRTE_MCA_plm_ssh_no_tree_spawn=1

bytes_so_far() { awk '/wire/ { sum += $2 } END { print sum }' /proc/net/dev; }
# Runs a job on two ranks a node, and prints the bytes that left the nodes, TCP's own among them.
sent_by() {
  local before
  before=$(bytes_so_far)
  mpirun --host n1:2,n2:2,n3:2,n4:2 -np 8 "$graphbsp" "$@" --graph g.h5 --threads 1 --quiet --output nodes.h5 || return
  echo $(($(bytes_so_far) - before))
}

"$graphbsp" generate social --scale 13 --quiet --output g.txt
"$graphbsp" partition --graph g.txt --undirected --quiet --output g.h5

# check DATASET ROW_BYTES JOB...: each team's rows may cross once, and no walker does.
check() {
  local dataset=$1 row_bytes=$2 control=2500000 in_teams as_one
  shift 2
  "$graphbsp" "$@" --graph g.h5 --quiet --output plain.h5
  as_one=$(sent_by "$@" --team-size 8)
  in_teams=$(sent_by "$@")
  echo "$1: $in_teams bytes between nodes, and $as_one as one team"
  h5diff --quiet plain.h5 nodes.h5 "/$dataset"
  ((in_teams < control + row_bytes))
  ((as_one > 10 * (control + row_bytes)))
}
check score $((2000 * (12 * 20 + 20))) ppr --num-sources 2000 --walks 1000 --top 20
check walk 0 walk --walks 4 --length 80
