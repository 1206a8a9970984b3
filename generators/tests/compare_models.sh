#!/bin/sh
# Sets each family of layer shapes beside the captured model that it imitates. Needs jq.
# Usage: compare_models.sh KNAPBENCH
#
# The columns are items, kinds of item, items that round to 0 at scale 10,000, total GB, share of
# budget 1, and twins: items that the model has too, with the same bytes and FLOPs. Not all are twins:
# llama3-8b-flash's attention items are 24 bytes larger, llama3-405b was captured without any, and
# GPT-2 makes query, key and value in one product. No mixture of experts was captured.
set -eu
knapbench=$1
models=$(dirname "$0")/../models

# row LABEL MODEL < INSTANCE
row() {
    jq -r --arg title "$1" --slurpfile model "$models/$2.json" '
        def kinds: [.bytes, .runtime] | transpose | map(tostring);
        def counts: reduce kinds[] as $kind ({}; .[$kind] += 1);
        ($model[0] | counts) as $captured
        | [$title, (.memory | length), (counts | length),
           (.memory | map(select(. * 10000 <= 0.5)) | length),
           (.bytes | add / 1e7 | round / 100), (.memory | add * 100 | round / 100),
           (counts | to_entries | map([.value, $captured[.key] // 0] | min) | add)]
        | "| " + join(" | ") + " |"'
}

# pair MODEL FAMILY [OPTION...]
pair() {
    model=$1
    shift
    row "$model" "$model" <"$models/$model.json"
    "$knapbench" generate "$@" | row "\`$*\`" "$model"
}

pair llama3-8b-flash transformer
pair llama3-405b transformer --layers 126 --width 16384 --heads 128 --kv-heads 8 --hidden 53248
pair gpt2-small transformer --layers 12 --width 768 --heads 12 --kv-heads 12 --hidden 3072 \
    --vocabulary 50257 --sequence 1024 --batch 8 --eager-attention 1 --gated 0
pair resnet50 cnn
"$knapbench" generate moe | row "\`moe\`" llama3-8b-flash
