#!/bin/bash
# two_nodes.sh GRAPHBSP PROBE, under machine.sh: runs cases.sh with a rank on each of two NFS mounts,
# for versions 3 and 4.2, and leaves the files as the server has them in a folder for each version.
set -eu

cases=$(dirname "$0")/cases.sh
results=$PWD

mkdir -p /run/{export,one,two} /var/lib/nfs/{sm,sm.bak,v4recovery} /run/rpcbind
touch /var/lib/nfs/{etab,rmtab}
mount -t tmpfs none /run/export
mount -t nfsd none /proc/fs/nfsd
# rpcbind and rpc.statd want accounts that only their packages' installation makes.
printf '%s:x:0:0::/run:/bin/false\n' root _rpc statd >/run/passwd
mount --bind /run/passwd /etc/passwd
# To the server the mounts are one client, so it would let each believe that it has a file alone.
echo 0 >/proc/sys/fs/leases-enable
echo 1 >/proc/sys/fs/nfs/nlm_grace_period
rpcbind
rpc.statd --no-notify
exportfs -i -o rw,fsid=0,insecure,no_root_squash,no_subtree_check 127.0.0.1:/run/export
rpc.mountd
rpc.nfsd --grace-time 10 --lease-time 10 4
echo Y >/proc/fs/nfsd/v4_end_grace

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
export OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_odls_base_sigkill_timeout=0

for version in 3 4.2; do
  echo "NFS $version"
  mkdir "/run/export/$version"
  cp "$results"/*.txt "/run/export/$version"
  exported=/$version
  [[ $version == 3 ]] && exported=/run/export/$version
  # With nosharecache each mount has a page cache of its own, as a node has.
  for node in one two; do
    mount.nfs "127.0.0.1:$exported" "/run/$node" -o "vers=$version,nosharecache"
  done
  bash "$cases" "$1" "$2" /run/one /run/two
  umount /run/one /run/two
  cp -r "/run/export/$version" "$results"
done
