#!/bin/sh
# Builds a git history for bench/citations.ts from published versions of an npm package, one commit for each.
# Usage: sh bench/citations-history.sh NEW_FOLDER PACKAGE SOURCE_FOLDER VERSION...
set -eu
[ $# -ge 5 ] || { echo "usage: $0 NEW_FOLDER PACKAGE SOURCE_FOLDER VERSION VERSION..." >&2; exit 2; }
folder=$1 package=$2 source=$3
shift 3

downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT
mkdir "$folder"
git -C "$folder" init --quiet
for version; do
  tarball=$(npm pack --silent --ignore-scripts --pack-destination "$downloads" "$package@$version")
  rm -rf "${folder:?}/$source"
  tar -xzf "$downloads/$tarball" -C "$folder" --strip-components=1 "package/$source"
  git -C "$folder" add --all
  git -C "$folder" -c user.name=bench -c user.email=bench@example.invalid commit --quiet --allow-empty -m "$version"
done
