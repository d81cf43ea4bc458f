#!/bin/sh
# Stop: reports the turn's reply. With "end", for a turn that was cut short or a session that ends, it starts nothing.
# shellcheck source-path=SCRIPTDIR source=forward
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
. "$here/forward"
port=${CORTEX_HTTP_PORT:-${runtime_port:-7438}}
[ "$1" != end ] || forward "$port" 0 1200
forward "$port" 4000 590000
