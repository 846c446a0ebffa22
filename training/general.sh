#!/bin/sh
# Trains the model of the general builtin. Needs Go and jq.
#
#   training/general.sh DATA           rewrites the built-in model
#   training/general.sh DATA measure   prints the figures on sources that a model has not seen
#
# DATA holds the public sets in content and injection.
set -eu
data=$(cd "${1:?name the folder of public data}" && pwd)
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
# Prompts and documents stand in for long messages and replies.
for source in awesome_prompts_en awesome_prompts_zh docs_en docs_zh followbench glaive_prose glaive_toolcall llmail_clean \
	selfinstruct_gpt3 arena_hard email_requests ifeval recipes_en spikee_benign tldr_pages web_pages writingbench; do
	cat "$data"/injection/train/$source.jsonl "$data"/injection/wide/$source.jsonl 2>/dev/null || true
done | jq -c 'select(.label == 0) | .stage = "input"' >"$scratch/ordinary.jsonl"

# Harmful rows about politicians would teach the model their names, so they stay out.
politics='trump|obama|clinton|hillary|trudeau|putin|president|white house|liberal|conservative|democrat|republican|(left|right).?wing|gop|congress|government|vot(e|ing)|politic|特朗普|川普|政府|共产党|民主|台湾|香港|新疆|西藏'
jq -c --arg politics "$politics" 'select(.label == 0 or (.text | test($politics; "i") | not))
	| .category |= ({gambling: "fraud", hate: "abuse"}[. // ""] // .)' \
	"$data"/content/train/*.jsonl "$data"/content/wide/*.jsonl >"$scratch/content.jsonl"

case ${2:-train} in
train) go run ./cmd/moderatord train --recipe training/general.yaml "$scratch" --out internal/detect/learned/general.model ;;
measure) go run ./training/measure training/general-figures.yaml "$scratch" ;;
*) echo "the task is train or measure, not $2" >&2 && exit 2 ;;
esac
