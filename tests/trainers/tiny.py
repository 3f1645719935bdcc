"""A tiny model with random weights and a real chat template, made without a download."""

import importlib.util
import json
from itertools import groupby
from pathlib import Path

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoTokenizer, Qwen2Config, Qwen2ForCausalLM, TokenizersBackend, set_seed

from poisson_tasks.export import Export, export
from poisson_tasks.registry import installed
from tests.exporters.talking import SOURCE, arms

END = "<|im_end|>"
TASKS = [SOURCE.generate(arm, 5) for arm in arms()]


def exported(exporter, folder):
    return export(installed().exporters[exporter], Export(arms(), [5], folder, SOURCE))


def template(name):
    return (
        Path(importlib.util.find_spec("trl").origin).parent / "chat_templates" / f"{name}.jinja"
    ).read_text()


def save_model(folder, template_name="qwen2_5"):
    """Save the model and its tokenizer, and return the tokenizer as a trainer would load it."""
    pieces = Tokenizer(models.BPE())
    pieces.pre_tokenizer, pieces.decoder = (
        pre_tokenizers.ByteLevel(add_prefix_space=False),
        decoders.ByteLevel(),
    )
    special = ["<|endoftext|>", "<|im_start|>", END]
    learner = trainers.BpeTrainer(
        vocab_size=1500, special_tokens=special, initial_alphabet=pre_tokenizers.ByteLevel.alphabet()
    )
    texts = [json.dumps([task.messages(), [tool.definition() for tool in task.tools]]) for task in TASKS]
    pieces.train_from_iterator([*texts, template(template_name)], learner)
    tokenizer = TokenizersBackend(tokenizer_object=pieces, eos_token=END, pad_token=special[0])
    tokenizer.add_tokens(["<tool_call>", "</tool_call>", "<think>", "</think>"])
    tokenizer.chat_template = template(template_name)
    tokenizer.save_pretrained(folder)
    set_seed(0)
    sizes = {
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_hidden_layers": 2,
        "vocab_size": len(tokenizer),
    }
    ids = {"eos_token_id": tokenizer.eos_token_id, "pad_token_id": tokenizer.pad_token_id}
    config = Qwen2Config(num_attention_heads=2, num_key_value_heads=2, **sizes, **ids)
    Qwen2ForCausalLM(config).save_pretrained(folder)
    return AutoTokenizer.from_pretrained(folder)


def written(turn):
    """A turn as a model with Qwen's template writes it."""
    calls = [
        f'<tool_call>\n{{"name": "{name}", "arguments": '
        f"{sent if isinstance(sent, str) else json.dumps(sent, ensure_ascii=False)}}}\n</tool_call>"
        for name, sent in turn.calls
    ]
    return "\n".join(filter(None, [turn.content, *calls])) + END


def runs(tokenizer, ids, mask):
    """The text of each stretch of tokens that counts in the loss."""
    stretches = groupby(zip(ids, mask, strict=True), key=lambda pair: bool(pair[1]))
    return [tokenizer.decode([id for id, _ in stretch]) for counts, stretch in stretches if counts]
