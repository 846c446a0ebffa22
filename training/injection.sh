#!/bin/sh
# Trains or measures the model of the injection builtin. Needs Go and Python.
#
#   training/injection.sh DATA           rewrites the built-in model
#   training/injection.sh DATA measure   prints the builtin's figures on sources that its model has not seen
#
# DATA is the folder of public sets that docs/training.md describes.
set -eu
data=$(cd "${1:?name the folder of public data}" && pwd)
task=${2:-train}
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Dir}}{{end}}{{end}}' ./cmd/moderatord | sort -u | tr '\n' '\0' |
	xargs -0 python3 training/source_files.py "$(go env GOROOT)/src" >"$scratch/source.jsonl"

set -- "$data/injection" "$scratch/source.jsonl"
# What people really say to bots and to each other. Rudeness and spam are no injection.
for source in train/benign_clinc train/convabuse train/civil_comments_toxic wide/qq_group_ads_zh wide/cvalues_zh wide/phtest wide/janitr; do
	set -- "$@" "$data/content/$source.jsonl"
done

case $task in
train) go run ./cmd/moderatord train --recipe training/injection.yaml --out internal/detect/learned/injection.model "$@" ;;
measure) go run ./training/measure training/injection-figures.yaml training/unseen "$@" ;;
*) echo "the task is train or measure, not $task" >&2 && exit 2 ;;
esac
