#!/usr/bin/env bash
# Counts one shard of an N-Queens count in each task of a Slurm job array.
#
#   sbatch --array=1-SHARDS --cpus-per-task=8 queens.sbatch N SHARDS FOLDER [FLAGS FOR tourlab queens]
#   tourlab merge FOLDER/queens-N-shard-*.json
#
# FOLDER must be shared by the nodes. TOURLAB names the program if it is not on the PATH. A task that
# is requeued, or submitted again as in --array=3,17, resumes from its checkpoint.
#
#SBATCH --job-name=queens
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if (($# < 3)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    echo "usage: sbatch --array=1-SHARDS queens.sbatch N SHARDS FOLDER [FLAGS]" >&2
    exit 2
fi
n=$1 shards=$2 folder=$3 shard=$SLURM_ARRAY_TASK_ID
shift 3
name=queens-$n-shard-$shard-of-$shards.json
mkdir -p "$folder/checkpoints"

# With exec, the SIGTERM at a time limit or a preemption reaches tourlab, which then saves.
exec "${TOURLAB:-tourlab}" queens "$n" --count --shard "$shard/$shards" --out "$folder/$name" \
    --checkpoint "$folder/checkpoints/$name" --checkpoint-every 1m \
    --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
