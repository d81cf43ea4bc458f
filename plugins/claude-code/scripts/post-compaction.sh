#!/bin/sh
# SessionStart after a compaction: prints what must survive it.
# shellcheck source-path=SCRIPTDIR source=forward
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
. "$here/forward"
forward "${CORTEX_HTTP_PORT:-${runtime_port:-7438}}" 4000 9000
