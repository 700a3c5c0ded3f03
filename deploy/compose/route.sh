#!/bin/sh
# Send all of this container's traffic through the bridge's gateway.
#
# Linux has one neighbour table for all containers, of 1,024 entries by default. N containers that talk
# directly need N * N entries, so 33 overflow it. Through the gateway they need a few each.
set -eu

read -r _ _ gateway _ device _ <<END
$(ip -4 route show default)
END
if [ -z "$device" ]; then
    echo "golfd: this container has no default route; it needs a bridge network that is not internal" >&2
    exit 1
fi
ip route replace "$gateway" dev "$device" scope link
ip -4 route flush dev "$device" proto kernel scope link
