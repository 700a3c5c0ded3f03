#!/bin/sh
# Start one peer of the Compose swarm: as root, set its route and faults and fetch its row; then give up
# root and every capability, and become the daemon.
set -eu
here=$(dirname "$0")
rows=$(dirname "$GOLFD_CONFIG")/rows

sh "$here/route.sh"
sh "$here/faults.sh" eth0 "$LOSS" "$DELAY"

# Compose tells a replica its number only through its name in Docker's DNS: PROJECT-peer-7.NETWORK.
address=$(hostname -i)
number=$(getent -s dns hosts "${address%% *}" | sed -n 's/.*[-_]peer[-_]\([0-9][0-9]*\)\..*/\1/p' | head -n 1)
if [ -z "$number" ]; then
    echo "golfd: cannot tell which replica this is: Docker's DNS has no name like peer-7 for $address" >&2
    exit 1
fi
count=$(wc -l <"$rows")
row=$(((number - 1) % count + 1))
[ "$number" -le "$count" ] || echo "there are only $count rows, so peer $number holds the same one as peer $row"
sed -n "${row}{p;q}" "$rows" >/run/golfd/point

exec setpriv --reuid golfd --regid golfd --clear-groups --inh-caps -all --bounding-set -all --no-new-privs \
    golfd run --point-file /run/golfd/point
