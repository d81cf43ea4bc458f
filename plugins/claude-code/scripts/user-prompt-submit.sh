#!/bin/sh
# UserPromptSubmit: prints what is recalled for the prompt. Whatever goes wrong, it ends within 1.5 s.
# shellcheck source-path=SCRIPTDIR source=forward
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
. "$here/forward"
forward "${CORTEX_HTTP_PORT:-${runtime_port:-7438}}" 1300 1350
