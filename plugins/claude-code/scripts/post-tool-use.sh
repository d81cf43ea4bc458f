#!/bin/sh
# PostToolUse, for a host that runs a command after each tool call. The answer may wait for a command of the user's.
# shellcheck source-path=SCRIPTDIR source=forward
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
. "$here/forward"
forward "${CORTEX_HTTP_PORT:-${runtime_port:-7438}}" 4000 590000
