#!/bin/bash
# races.sh PROGRAM: runs every job on three threads, for a build under GRAPHBSP_SANITIZE=thread.
set -euo pipefail

graphbsp=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

export TSAN_OPTIONS=halt_on_error=1

# The graph is large enough that every loop is cut into several tasks.
"$graphbsp" generate social --scale 15 --edge-factor 8 --weighted --threads 3 --quiet --output g.txt
"$graphbsp" generate grid --scale 18 --weighted --quiet --output grid.txt  # threads keep to regions
/usr/bin/python3 - <<END
import numpy as np
vertices = len(np.unique(np.loadtxt("g.txt", usecols=(0, 1))))
np.save("x.npy", np.ones((vertices, 20), np.float32))
END
while read -r -a job; do
  echo "${job[*]}"
  "$graphbsp" "${job[@]}" --threads 3 --quiet
done <<END
partition --graph g.txt --weighted --output g.h5
partition --graph g.txt --names --undirected --output names.h5
pagerank --graph g.h5 --iterations 3 --output a.tsv
pagerank --graph g.h5 --iterations 2 --edges disk --output a.h5
bfs --graph g.h5 --source 1 --output a.h5
sssp --graph g.h5 --source 1 --output a.h5
bfs --graph grid.txt --source 1 --output a.h5
sssp --graph grid.txt --source 1 --output a.h5
wcc --graph names.h5 --output a.tsv
cdlp --graph names.h5 --iterations 2 --output a.h5
lcc --graph names.h5 --output a.h5
degree --graph g.h5 --output a.h5
scc --graph g.h5 --output a.h5
kcore --graph names.h5 --output a.h5
leiden --graph names.h5 --output a.h5
betweenness --graph g.h5 --samples 8 --output a.h5
propagate --graph g.h5 --features x.npy --output a.h5
walk --graph g.h5 --walks 1 --length 6 --output a.h5
walk --graph g.h5 --walks 1 --length 4 --p 2 --q 0.5 --output a.tsv
ppr --graph g.h5 --first-source 0 --num-sources 40 --output a.h5
ppr --graph g.h5 --first-source 0 --num-sources 12 --method walks --output a.h5
ppr --graph g.h5 --first-source 0 --num-sources 12 --method push --output a.h5
ppr --graph g.h5 --first-source 0 --num-sources 4 --precision 0.999 --output a.h5
ppr --graph g.h5 --first-source 0 --num-sources 4 --method exact --output a.h5
recommend --graph g.h5 --first-source 0 --num-sources 20 --output a.h5
END
