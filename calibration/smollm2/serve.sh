#!/usr/bin/env bash
# Serves SmolLM2-1.7B-Instruct (8-bit, as "smollm2-tools") under Ollama while COMMAND runs.
#
#   serve.sh FOLDER COMMAND...
#
# FOLDER keeps the weights and Ollama's files: about 6 GB. Needs Linux, `ollama`, `ip` and `hf`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
folder=$1
shift

[ -f "$folder/weights/model.safetensors" ] ||
  hf download HuggingFaceTB/SmolLM2-1.7B-Instruct --local-dir "$folder/weights" \
    --include '*.json' --include '*.txt' --include model.safetensors
exec "$here/../with-ollama.sh" "$folder" smollm2-tools "$here/Modelfile" q8_0 "$@"
