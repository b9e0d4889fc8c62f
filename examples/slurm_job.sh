#!/usr/bin/env bash
# Runs `shoal stream` or `shoal clever` across as many time limits as it needs:
#
#   sbatch --time=4:00:00 --cpus-per-task=16 slurm_job.sh stream logs/*.csv -o result
#
#SBATCH --job-name=shoal
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u
most_restarts=${SHOAL_MOST_RESTARTS:-20}

# Slurm signals this shell two minutes before the limit. On SIGTERM, Shoal saves its state and ends.
out_of_time=false
trap 'out_of_time=true; scancel --signal=TERM "$SLURM_JOB_ID"' USR1

# Left to itself, srun would start a task on every CPU of a whole node.
step=(--ntasks="${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}")
if [[ -n ${SLURM_CPUS_PER_TASK:-} ]]; then
  step+=(--cpus-per-task="$SLURM_CPUS_PER_TASK")
else
  # A step that names no count of CPUs gets all that the job has, and the ranks of a node then
  # divide them. A site's default binding could still confine a task to one core.
  unset SLURM_CPUS_PER_GPU
  step+=(--cpu-bind="${SLURM_CPU_BIND:-none}")
fi
srun "${step[@]}" "${SHOAL:-shoal}" "$@" --resume &
# A shell runs a trap only between commands or in `wait`, which the signal cuts short.
wait $!
status=$?
$out_of_time || exit $status
wait

if ((${SLURM_RESTART_COUNT:-0} >= most_restarts)); then
  echo "not done after $most_restarts restarts; submit the same command to carry on" >&2
  exit 1
fi
scontrol requeue "$SLURM_JOB_ID"
