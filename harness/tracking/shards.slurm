#!/bin/bash
# Runs one shard of a suite in each task of a Slurm job array; see docs/suites.md.
#
#   sbatch [--array=1-N] shards.slurm OUT [SUITE [OPTION...]]
#
# Shard I goes to OUT/shard-I. KNAPBENCH names the program. SHARDS is the number of shards, and
# is needed only when the array is not all of them.
#
#SBATCH --job-name=knapbench
#SBATCH --array=1-8
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=24:00:00
#SBATCH --requeue
#SBATCH --output=knapbench-%A-%a.log
#SBATCH --open-mode=append
set -euo pipefail

out=${1:?name the folder for the shards}
suite=${2:-paper}
shard=${SLURM_ARRAY_TASK_ID:?submit this script with sbatch}
shards=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}

exec "${KNAPBENCH:-build/knapbench}" run "$suite" "${@:3}" \
    --shard "$shard/$shards" --out "$out/shard-$shard"
