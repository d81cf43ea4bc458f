#!/bin/sh
# PreToolUse, for a host that runs a command before each tool call. Give it 60 s: a host lets the call pass after that.
# shellcheck source-path=SCRIPTDIR source=forward
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
. "$here/forward"
is_call=yes
forward "${CORTEX_HTTP_PORT:-${runtime_port:-7438}}" 4000 30000
