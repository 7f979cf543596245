# shellcheck shell=bash
# A private Slurm of two nodes. Its daemons listen on loopback only, and keep all their files in one folder.

daemons=()
port=

# wait_for SECONDS COMMAND...
wait_for() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.2
  done
}

# With NoInAddrAny, Slurm listens on the address of the host's name.
own_address() { getent ahostsv4 "$(hostname)" | awk '{ print $1; exit }'; }

# The local addresses, as the kernel lists them, of the sockets on three ports from `port`.
sockets_on_ports() {
  local ports
  ports=$(printf '%04X|%04X|%04X' "$port" $((port + 1)) $((port + 2)))
  awk '{ print $2 }' /proc/net/tcp* | grep -E ":($ports)$" | sort -u
}

# Below the range that the kernel hands out.
choose_ports() {
  port=$((20000 + RANDOM % 10000))
  [[ -z $(sockets_on_ports) ]] || choose_ports
}

# 127.x.x.x ends in 7F on a little-endian machine.
only_on_loopback() { sockets_on_ports | awk '!/^......7F:/ { bad = 1 } END { exit bad || NR < 3 }'; }

write_slurm_conf() {
  local site=$1 address host
  choose_ports
  address=$(own_address) host=$(hostname -s)
  cat >"$site/slurm.conf" <<END
ClusterName=test
SlurmctldHost=$host($address)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$site/munge.socket
StateSaveLocation=$site/state
SlurmdSpoolDir=$site/spool-%n
SlurmctldPidFile=$site/slurmctld.pid
SlurmdPidFile=$site/slurmd-%n.pid
SlurmctldLogFile=$site/slurmctld.log
SlurmdLogFile=$site/slurmd-%n.log
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=$host NodeAddr=$address Port=$((port + 1)) CPUs=4
NodeName=n2 NodeHostname=$host NodeAddr=$address Port=$((port + 2)) CPUs=4
PartitionName=all Nodes=n1,n2 Default=YES State=UP
END
}

nodes_are_idle() { [[ $(sinfo --noheader --states=idle --format=%D 2>/dev/null) == 2 ]]; }
queue_is_empty() {
  local jobs
  jobs=$(squeue --noheader 2>/dev/null) && [[ -z $jobs ]]
}

start_daemon() {
  "${@:2}" >>"$1/daemons.log" 2>&1 &
  daemons=($! "${daemons[@]}")
}

# start_slurm FOLDER
start_slurm() {
  local site=$1 node
  unset "${!SLURM_@}" "${!SBATCH_@}" "${!OMPI_@}"
  export SLURM_CONF=$site/slurm.conf PATH=$PATH:/usr/sbin
  mkdir -p "$site"/{state,spool-n1,spool-n2}
  write_slurm_conf "$site"
  (umask 077 && head -c 128 /dev/urandom >"$site/munge.key")
  start_daemon "$site" munged --foreground --force --key-file="$site/munge.key" --socket="$site/munge.socket" \
    --pid-file="$site/munged.pid" --seed-file="$site/munged.seed"
  wait_for 20 test -S "$site/munge.socket" || return
  start_daemon "$site" slurmctld -D
  for node in n1 n2; do start_daemon "$site" slurmd -D -N "$node"; done
  wait_for 60 nodes_are_idle
}

stop_slurm() {
  local pid
  if ((${#daemons[@]} > 1)) && ! queue_is_empty; then
    scancel --full --signal=KILL --partition=all
    scancel --partition=all
    wait_for 20 queue_is_empty
  fi
  for pid in "${daemons[@]}"; do
    kill "$pid" 2>/dev/null
    wait "$pid"
  done
  daemons=()
}
