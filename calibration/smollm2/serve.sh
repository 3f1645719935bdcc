#!/usr/bin/env bash
# Serves SmolLM2-1.7B-Instruct (8-bit, as "smollm2-tools") under Ollama while COMMAND runs.
#
#   serve.sh FOLDER COMMAND...
#
# FOLDER keeps the weights and Ollama's files: about 6 GB. Needs Linux, `ollama`, `ip` and `hf`.
# Ollama schedules background look-ups, so it and COMMAND share a loopback-only network namespace.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)

if [ -z "${IN_NAMESPACE:-}" ]; then
  [ -f "$folder/weights/model.safetensors" ] ||
    hf download HuggingFaceTB/SmolLM2-1.7B-Instruct --local-dir "$folder/weights" \
      --include '*.json' --include '*.txt' --include model.safetensors
  IN_NAMESPACE=1 exec unshare --map-root-user --net "$0" "$@"
fi
shift

ip link set lo up
export OLLAMA_HOST=127.0.0.1:11434 OLLAMA_NO_CLOUD=1 OLLAMA_NUM_PARALLEL=1
ollama() { HOME=$folder command ollama "$@"; }
HOME=$folder env ollama serve >"$folder/ollama.log" 2>&1 &
trap 'kill $!' EXIT
for _ in $(seq 60); do ollama list >/dev/null 2>&1 && break || sleep 1; done
if ! ollama show smollm2-tools >/dev/null 2>&1 || ! cmp -s "$here/Modelfile" "$folder/Modelfile"; then
  cp "$here/Modelfile" "$folder/Modelfile"
  ollama create smollm2-tools --quantize q8_0 --file "$folder/Modelfile" 2>>"$folder/ollama.log"
fi
"$@"
