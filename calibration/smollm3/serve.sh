#!/usr/bin/env bash
# Serves SmolLM3-3B (4-bit, as "smollm3-tools") under Ollama while COMMAND runs.
#
#   serve.sh FOLDER COMMAND...
#
# FOLDER keeps the weights and Ollama's files: about 16 GB at the peak, and 10 GB after.
# Needs Linux, `ollama`, llama.cpp's `llama-quantize`, `ip`, `hf` and `uv`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
folder=$1
shift

if [ ! -f "$folder/smollm3-q4_0.gguf" ]; then
  hf download HuggingFaceTB/SmolLM3-3B --local-dir "$folder/weights" --include '*.json' --include '*.safetensors'
  uv run --script "$here/convert.py" "$folder/weights" "$folder/whole.gguf"
  llama-quantize "$folder/whole.gguf" "$folder/unfinished.gguf" Q4_0 >"$folder/quantize.log" 2>&1
  mv "$folder/unfinished.gguf" "$folder/smollm3-q4_0.gguf"
  rm "$folder/whole.gguf"
fi
exec "$here/../with-ollama.sh" "$folder" smollm3-tools "$here/Modelfile" "" "$@"
