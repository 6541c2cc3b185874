#!/usr/bin/env bash
# Runs a small study on a throwaway one-node SLURM, and checks that it equals a local run.
# It needs slurmctld, slurmd and the client commands, and usually root. Arguments replace the study's.
set -euo pipefail

root="$(cd "$(dirname "$0")/.." && pwd)"
work="$(mktemp -d)"
daemons=()
stop_daemons() {
    if ((${#daemons[@]})); then
        "$work/bin/scancel" --user "$(id -un)" 2>/dev/null || true
        kill "${daemons[@]}" 2>/dev/null || true
        wait "${daemons[@]}" || true
    fi
    echo "The runs and their logs are in $work"
}
trap stop_daemons EXIT
mkdir "$work"/{bin,state,spool,cluster,local}

find_free_port() { python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }
cat >"$work/slurm.conf" <<CONF
ClusterName=trial
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$(find_free_port)
SlurmdPort=$(find_free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
MinJobAge=3600
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$(getconf _NPROCESSORS_ONLN) RealMemory=16000
PartitionName=trial Nodes=ALL Default=YES State=UP
CONF

# Jobs do not inherit SLURM_CONF. These wrappers set it, so no installed configuration is read.
for command in sbatch srun squeue scancel sinfo scontrol sacct sacctmgr sshare; do
    printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$work/slurm.conf" "$(command -v "$command")" >"$work/bin/$command"
    chmod +x "$work/bin/$command"
done
export PATH="$work/bin:$PATH"
for daemon in slurmctld slurmd; do
    SLURM_CONF="$work/slurm.conf" PATH="$PATH:/usr/sbin" "$daemon" -D -f "$work/slurm.conf" >"$work/$daemon.log" 2>&1 &
    daemons+=($!)
done
for _ in {1..30}; do
    [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ] && break
    sleep 1
done
[ "$(sinfo --noheader --format %T)" = idle ]

study=("$@")
((${#study[@]})) || study=(--config 'datasets=[demo]' 'models=[DTC,LR,OSDT]' rivals=1)
snakemake --snakefile "$root/Snakefile" --directory "$work/cluster" \
    --profile "$root/workflow/profiles/slurm" \
    --slurm-status-command squeue --slurm-no-account --slurm-init-seconds-before-status-checks 3 \
    --seconds-between-status-checks 2 "${study[@]}"
echo "SLURM completed $(squeue --noheader --states COMPLETED | wc -l) jobs."
snakemake --snakefile "$root/Snakefile" --directory "$work/local" --quiet all "${study[@]}"

cd "$work/local"
table_count=0
while read -r table; do
    cmp "$table" "../cluster/$table"
    table_count=$((table_count + 1))
done < <(find results -name '*.csv' -o -name '*.parquet')
((table_count))
echo "All $table_count tables are identical."
