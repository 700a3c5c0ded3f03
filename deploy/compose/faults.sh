#!/bin/sh
# Drop and delay the gossip that leaves by one network device. DNS and HTTP are spared.
#
#   faults.sh DEVICE LOSS DELAY     LOSS is from 0 to 1; DELAY is in seconds, as one number or LO:HI
#
# Needs NET_ADMIN. Only the way out is touched, so a datagram between two peers takes its chance once.
set -eu
export LC_ALL=C
PORT=7946

fail() {
    echo "golfd: $*" >&2
    exit 2
}

# Is $1 a plain decimal number from $2 to $3?
within() {
    case $1 in "" | . | *[!0-9.]* | *.*.*) return 1 ;; esac
    awk "BEGIN { exit !($1 >= $2 && $1 <= $3) }"
}

rounded() {
    awk "BEGIN { printf \"%.${2:-0}f\", $1 }"
}

clear_faults() {
    tc qdisc delete dev "$device" root 2>/dev/null || true
    tc qdisc delete dev "$device" clsact 2>/dev/null || true
}

# Ordinary traffic uses the first three bands of prio, so the fourth holds only what the filter puts there.
with_netem() {
    tc qdisc add dev "$device" root handle 1: prio bands 4 &&
        tc qdisc add dev "$device" parent 1:4 netem limit 10000 loss "$(rounded "$loss * 100" 4)%" \
            delay "$(rounded "($high + $low) * 500" 3)ms" "$(rounded "($high - $low) * 500" 3)ms" &&
        tc filter add dev "$device" parent 1: protocol ip u32 \
            match ip protocol 17 0xff match ip dport "$PORT" 0xffff flowid 1:4
}

# Classic BPF. An instruction is: opcode, jump if true, jump if false, operand.
with_bpf() {
    program="10"                                                # instructions
    program="$program,48 0 0 23"                                # load the IP protocol
    program="$program,21 0 7 17"                                # pass unless it is UDP
    program="$program,177 0 0 14"                               # find the end of the IP header
    program="$program,72 0 0 16"                                # load the destination port
    program="$program,21 0 4 $PORT"                             # pass unless it is gossip's
    program="$program,32 0 0 4294963256"                        # load 32 random bits
    program="$program,116 0 0 1"                                # keep 31, so that a loss of 1 fits below
    program="$program,53 1 0 $(rounded "$loss * 2147483648")"   # pass unless they fall below the loss
    program="$program,6 0 0 2"                                  # drop
    program="$program,6 0 0 0"                                  # pass
    tc qdisc add dev "$device" clsact &&
        tc filter add dev "$device" egress protocol ip bpf direct-action bytecode "$program"
}

[ $# = 3 ] || fail "usage: faults.sh DEVICE LOSS DELAY"
device=$1 loss=$2 delay=$3 low=${3%%:*} high=${3#*:}
within "$loss" 0 1 || fail "LOSS must be a number from 0 to 1, such as 0.5, not '$loss'"
# netem silently caps its jitter, which is half of the range, at 2.1 seconds.
{ within "$low" 0 60 && within "$high" "$low" "$low + 4"; } ||
    fail "DELAY must be up to 60 seconds, such as 0.2, or a range up to 4 wide, such as 1:4, not '$delay'"

clear_faults
if within "$loss" 0 0 && within "$high" 0 0; then
    echo "no faults on $device"
elif netem_error=$(with_netem 2>&1); then
    echo "netem on $device: loss $loss, delay $delay s"
else
    clear_faults
    within "$high" 0 0 ||
        fail "cannot apply DELAY=$delay: it needs NET_ADMIN and a kernel with netem. tc said: $netem_error"
    bpf_error=$(with_bpf 2>&1) ||
        fail "cannot apply LOSS=$loss: it needs NET_ADMIN and a kernel with netem or cls_bpf. tc said: $bpf_error"
    echo "BPF filter on $device: loss $loss"
fi
