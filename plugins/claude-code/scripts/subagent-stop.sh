#!/bin/sh
# SubagentStop: reports the sub-agent's reply. The answer may wait for a Stop command of the user's.
# shellcheck source-path=SCRIPTDIR source=forward
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
. "$here/forward"
forward "${CORTEX_HTTP_PORT:-${runtime_port:-7438}}" 4000 590000
