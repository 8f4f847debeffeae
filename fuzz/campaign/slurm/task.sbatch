#!/bin/bash
#SBATCH --job-name=opsieve
#SBATCH --requeue
#SBATCH --open-mode=append
# One shard of a campaign. Usage: task.sbatch OPSIEVE DIR TASKS FLAGS...
set -euo pipefail
program=$1
shard=$2/shards/$SLURM_ARRAY_TASK_ID
tasks=$3
shift 3

# With --time, a shard that has finished would otherwise run for that long again.
if grep -qs '^  "state": "finished"' "$shard/summary.json"; then
    echo "$shard has finished already"
    exit
fi

# exec, so that Slurm's SIGTERM reaches opsieve, which then writes its report.
exec "$program" fuzz --resume --out "$shard" --shard "$SLURM_ARRAY_TASK_ID/$tasks" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
