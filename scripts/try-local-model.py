"""Compiles with a small, real model that is served on this machine.

    python -m venv .cache/model && .cache/model/bin/pip install xllamacpp gguf huggingface_hub
    .cache/model/bin/python scripts/try-local-model.py [HuggingFaceTB/SmolLM2-360M-Instruct]

So small a model tests the plumbing, not the quality.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import gguf
import numpy as np
import xllamacpp
from huggingface_hub import snapshot_download

ROOT = Path(__file__).parents[1]


def tensors(path):
    """A safetensors file of bfloat16, which numpy lacks: it is the top half of a float32."""
    raw = path.read_bytes()
    start = 8 + int.from_bytes(raw[:8], "little")
    for name, about in json.loads(raw[8:start]).items():
        if name != "__metadata__":
            first, last = (start + offset for offset in about["data_offsets"])
            halves = np.frombuffer(raw[first:last], np.uint16).astype(np.uint32)
            yield name, (halves << 16).view(np.float32).reshape(about["shape"])


def add_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    gguf.SpecialVocab(folder).add_to_gguf(writer, quiet=True)


def convert(folder, target):
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in tensors(folder / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs where the original rotates halves.
            tensor = (
                tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
            )
        stored = tensor.astype(np.float16) if tensor.ndim > 1 else tensor
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main(name="HuggingFaceTB/SmolLM2-360M-Instruct"):
    folder = Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))
    with tempfile.TemporaryDirectory() as scratch:
        options = xllamacpp.CommonParams()
        options.model.path, options.n_ctx = f"{scratch}/model.gguf", 4096
        convert(folder, options.model.path)
        server = xllamacpp.Server(options)
        settings = {"TAMIS_MODEL": name, "TAMIS_MODEL_URL": f"{server.listening_address}/v1"}
        environment = os.environ | settings | {"TAMIS_HOME": f"{scratch}/home"}
        for page in ("kettle", "teapot"):
            command = [ROOT / ".venv/bin/tamis", "scrape", ROOT / f"examples/{page}.html", "--json"]
            command += ["-f", "brand", "-f", "sku", "--compiler", "model", "--timeout-ms", "120000"]
            done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
            reply = json.loads(done.stdout)
            print(
                page,
                reply["data"],
                {key: reply["meta"][key] for key in ("tier", "tokens", "grounded")},
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
