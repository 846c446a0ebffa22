#!/bin/sh
# Runs the judge and a Review loop against a real model server:
#   LLM_URL, LLM_MODEL and, if needed, LLM_KEY   any OpenAI-compatible server
#   LLM_GGUF                                     llama-server with this model file
#   neither                                      llama-server with SmolLM2-135M-Instruct
# Without LLM_URL, it also runs a small classifier on Infinity.
set -eu
cd "$(dirname "$0")/../.."
cache=$PWD/bin/test-llm
has() { command -v "$1" >/dev/null 2>&1; }

tests=TestRealModel
if [ -z "${LLM_URL:-}" ]; then
	PATH=$PATH:$cache/infinity/bin
	if ! has infinity_emb && has micromamba; then
		# PyTorch for processors alone is far smaller than the one that pip would choose.
		micromamba create -qy -p "$cache/infinity" -c conda-forge python=3.12 pip 'numpy<2' 'pytorch=*=cpu_generic*'
		"$cache/infinity/bin/pip" install -q 'infinity-emb[server,torch]==0.0.78'
	fi
	if has infinity_emb; then
		export INFINITY_HOME="$cache/cache"
		tests='TestRealModel|TestRealClassifier'
	else
		echo "Skipping the classifier: put infinity_emb or micromamba on PATH." >&2
	fi

	PATH=$PATH:$cache/llama.cpp/bin
	if ! has llama-server && has micromamba; then
		micromamba create -qy -p "$cache/llama.cpp" -c conda-forge "llama.cpp$(test "$(uname)" = Darwin || echo '=*=cpu*')"
	fi
	if ! has llama-server; then
		echo "Put llama.cpp's llama-server on PATH, or name a server: make test-llm LLM_URL=http://127.0.0.1:11434/v1 LLM_MODEL=qwen3" >&2
		exit 1
	fi
	if [ -z "${LLM_GGUF:-}" ]; then
		export LLM_GGUF="$cache/SmolLM2-135M-Instruct.gguf"
		if [ ! -f "$LLM_GGUF" ]; then
			python3 -m venv "$cache/venv"
			"$cache/venv/bin/pip" install -q -r tools/test-llm/requirements.txt
			"$cache/venv/bin/python" tools/test-llm/fetch_model.py "$LLM_GGUF.part"
			mv "$LLM_GGUF.part" "$LLM_GGUF"
		fi
	fi
fi
exec go test -tags llm -count=1 -timeout 30m -v -run "^($tests)\$" ./internal/moderator/review
