#!/bin/bash
# check_prefix.sh PREFIX: an installed graphbsp works, with its Python module and its completion.
set -euo pipefail

prefix=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
PATH=$prefix/bin:$PATH

echo "1 2" | graphbsp ppr --graph - --source 2 --quiet --output ppr.h5
PYTHONPATH=$prefix/lib/python3/dist-packages /usr/bin/python3 -B -c '
import graphbsp
assert graphbsp.Result("ppr.h5").lookup(2).score.tolist() == [1.0]
assert graphbsp.Graph([(1, 2)]).ppr(source=2).lookup(2).score.tolist() == [1.0]'
[[ -f $prefix/lib/python3/dist-packages/graphbsp/jobs.pyi && -z $(find "$prefix" -type l) ]]

grep --quiet -- 'seed\\-sets' "$prefix/share/man/man1/graphbsp.1"
[[ -x $prefix/share/graphbsp/slurm/submit-parts.sh && -f $prefix/include/graphbsp/run/job.hpp ]]

# shellcheck source=packaging/graphbsp.bash
source "$prefix/share/bash-completion/completions/graphbsp"
completes() {
  local expected=$1
  COMP_WORDS=(graphbsp "${@:2}")
  COMP_CWORD=$(($# - 1))
  _graphbsp graphbsp "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
  [[ ${COMPREPLY[*]} == "$expected" ]]
}
completes recommend rec
completes --restart ppr --rest
completes push ppr --method p
completes kronecker generate k
