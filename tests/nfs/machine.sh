#!/bin/bash
# machine.sh CACHE FOLDER SCRIPT ARGUMENT...: runs a bash script as root in an emulated machine that
# has Linux's NFS server and client, and ends with its status.
#
# The machine has no network card. It sees this host's files, of which it can change only FOLDER,
# where the script starts. CACHE keeps Debian's kernel and NFS programs, which are unpacked and not
# installed, so that no server starts on the host. Needs qemu-system-x86, cpio, kmod, netbase,
# libtirpc3 and libwrap0.
set -euo pipefail

cache=$(realpath -m "$1")
folder=$(realpath "$2")
shift 2

unpack_packages() {
  local kernel package
  kernel=$(apt-cache depends linux-image-amd64 | grep -o 'linux-image-[0-9].*' | head -n 1)
  mkdir -p "$cache/packages"
  (cd "$cache/packages" && apt-get download -qq "$kernel" busybox-static nfs-common nfs-kernel-server rpcbind)
  for package in "$cache"/packages/*.deb; do dpkg-deb --extract "$package" "$cache/debian"; done
  rm -r "$cache/packages"
}

# The first file system holds only what it takes to reach the host's files.
make_first_file_system() {
  local release root=$cache/root
  release=$(ls "$cache/debian/lib/modules")
  depmod --basedir "$cache/debian" "$release"
  mkdir -p "$root/host"
  cp "$cache/debian/bin/busybox" "$root"
  modprobe --dirname "$cache/debian" --set-version "$release" --show-depends --all \
    virtio_pci 9pnet_virtio 9p nfsd nfsv3 nfsv4 | awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
    while read -r module; do
      cp "$module" "$root"
      basename "$module"
    done >"$root/modules"
  cat >"$root/init" <<'END'
#!/busybox sh
while read -r module; do /busybox insmod "/$module"; done </modules
/busybox mount -t 9p -o ro,cache=loose,msize=512000 host /host
for kind in proc:proc sysfs:sys devtmpfs:dev tmpfs:run tmpfs:var/lib; do
  /busybox mount -t "${kind%:*}" none "/host/${kind#*:}"
done
/busybox mkdir /host/run/folder /host/dev/shm /host/dev/pts
/busybox mount -t devpts none /host/dev/pts
/busybox mount -t 9p -o msize=512000 folder /host/run/folder
/busybox ip link set lo up
/busybox hostname localhost
/busybox chroot /host /bin/bash /run/folder/.start
echo $? >/host/run/folder/.status
/busybox poweroff -f
END
  chmod +x "$root/init"
  (cd "$root" && find . | cpio --quiet --create --format=newc) >"$cache/root.cpio"
}

if [[ ! -e $cache/root.cpio ]]; then
  unpack_packages
  make_first_file_system
fi

{
  printf 'export HOME=/run TMPDIR=/run PATH=/usr/bin:/usr/sbin:%q\n' "$cache/debian/sbin:$cache/debian/usr/sbin"
  echo 'ln -s /proc/self/fd /dev/fd; cd /run/folder'
  printf '%q ' bash "$@"
} >"$folder/.start"
timeout 900 qemu-system-x86_64 -nodefaults -display none -no-reboot -serial stdio -m 1G \
  -accel tcg -cpu max -kernel "$cache"/debian/boot/vmlinuz-* -initrd "$cache/root.cpio" \
  -append 'console=ttyS0 quiet loglevel=1 panic=-1 mitigations=off' \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
  -virtfs "local,path=$folder,mount_tag=folder,security_model=none" </dev/null
exit "$(cat "$folder/.status")"
