#!/bin/sh
# SessionStart: starts the runtime if need be, opens the session and prints its opening context.
# shellcheck source-path=SCRIPTDIR source=forward
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
. "$here/forward"
distrust_old_runtime
forward "${CORTEX_HTTP_PORT:-${runtime_port:-7438}}" 8000 9000
