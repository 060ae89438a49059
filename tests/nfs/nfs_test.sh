#!/bin/bash
# nfs_test.sh BUILD_FOLDER: two nodes on NFS write the bytes that they write on a local disk.
# Ranks on one host share a page cache, so only a real NFS shows what they do to each other's pages.
set -eEu
trap 'echo "failed: $BASH_COMMAND"' ERR

here=$(realpath "$(dirname "$0")")
build=$(realpath "$1")
graphbsp=$build/graphbsp
programs=("$graphbsp" "$build/tests/probe")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
"$graphbsp" generate uniform --scale 12 --edge-factor 4 --quiet --output ids.txt
# One long name makes the result's names vary in length, which has a writer of its own.
{
  sed 's/[0-9][0-9]*/v&/g' ids.txt
  printf 'v1\t%03000dx\n' 0
} >names.txt

mkdir local
cp ./*.txt local
bash "$here/cases.sh" "${programs[@]}" local local
bash "$here/machine.sh" "$build/nfs" . "$here/two_nodes.sh" "${programs[@]}"

attribute() { "$graphbsp" show "$1" --attributes | awk -v name="$2" '$1 == name { print $2 }'; }
for version in 3 4.2; do
  cmp {local,$version}/again.tsv
  for name in prepared pagerank 1 2 merged vertices; do
    for dataset in $(h5ls "local/$name.h5" | cut -d ' ' -f 1); do
      h5diff --quiet {local,$version}/"$name.h5" "/$dataset"
    done
    "$graphbsp" show "$version/$name.h5" --check >/dev/null
  done
  # A damaged checkpoint would give the right bytes too, by starting afresh.
  for name in 2 vertices; do (($(attribute "$version/$name.h5" resumed) > 0)); done
  [[ -z $(ls -A "$version/saved") ]]
done
echo "NFS 3 and 4.2 give the bytes of a local disk"
