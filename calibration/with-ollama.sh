#!/usr/bin/env bash
# Serves MODELFILE as NAME under Ollama while COMMAND runs. FOLDER has the weights, and keeps Ollama's files.
#
#   with-ollama.sh FOLDER NAME MODELFILE QUANTIZATION COMMAND...
#
# QUANTIZATION is what Ollama should make of the weights, such as q8_0, or "" to leave them.
# Ollama schedules background look-ups, so it and COMMAND share a loopback-only network namespace.
set -euo pipefail
[ -n "${IN_NAMESPACE:-}" ] || IN_NAMESPACE=1 exec unshare --map-root-user --net "$0" "$@"
folder=$(cd "$1" && pwd) name=$2 modelfile=$3 quantization=$4
shift 4

ip link set lo up
export OLLAMA_HOST=127.0.0.1:11434 OLLAMA_NO_CLOUD=1 OLLAMA_NUM_PARALLEL=1
ollama() { HOME=$folder command ollama "$@"; }
HOME=$folder env ollama serve >"$folder/ollama.log" 2>&1 &
trap 'kill $!' EXIT
for _ in $(seq 60); do ollama list >/dev/null 2>&1 && break || sleep 1; done
if ! ollama show "$name" >/dev/null 2>&1 || ! cmp -s "$modelfile" "$folder/Modelfile"; then
  cp "$modelfile" "$folder/Modelfile"
  ollama create "$name" ${quantization:+--quantize "$quantization"} --file "$folder/Modelfile" 2>>"$folder/ollama.log"
fi
"$@"
