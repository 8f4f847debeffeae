#!/bin/bash
#SBATCH --job-name=opsieve-merge
#SBATCH --time=30
#SBATCH --requeue
#SBATCH --open-mode=append
# Merges a campaign's shards. Usage: merge.sbatch OPSIEVE DIR TASKS FLAGS...
set -euo pipefail

# Each is named, so that one that never started is an error in the report.
shards=()
for ((task = 0; task < $3; task++)); do
    shards+=("$2/shards/$task")
done
exec "$1" report "${shards[@]}" --out "$2/report" "${@:4}"
