"""SFT and GRPO in TRL itself."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from poisson_plugins.exporters.templates import for_templates
from poisson_plugins.exporters.trl.grpo import Episodes
from poisson_tasks import Refusal
from poisson_tasks.tasks import Curriculum, Rollout, Turn
from tests.exporters.talking import episodes
from tests.trainers.manual import ROOT, recipe
from tests.trainers.tiny import TASKS, exported, runs, save_model, written

ON_A_CPU = {"use_cpu": True, "bf16": False, "report_to": "none", "gradient_checkpointing": False}


@pytest.fixture(autouse=True)
def tokenizer(tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    exported("sft", Path("exports/sft"))
    exported("trl", Path("exports/trl"))
    return save_model("model", getattr(request, "param", "qwen2_5"))


class Scripted(GRPOTrainer):
    """TRL's trainer, with the sampling replaced: `policy` gives the text that follows a context."""

    def _generate_single_turn(self, prompt_ids, images, num_generations):
        ids = [self.processing_class.encode(self.policy(context)) for context in prompt_ids]
        return ids, [[-1.0] * len(each) for each in ids], None


def grpo(episodes, kind=Scripted, model="model", **options):
    usual = {"num_generations": 2, "per_device_train_batch_size": 2, "max_completion_length": 9000}
    config = GRPOConfig(logging_steps=1, **{"output_dir": "out"} | usual | ON_A_CPU | options)
    return kind(model, args=config, **episodes.trainer_arguments())


def play(trainer, task, turns):
    texts = map(written, turns)
    trainer.policy = lambda context: next(texts)
    return {name: values[0] for name, values in trainer.rollout_func([task.task_id], trainer).items()}


def weights(trainer):
    return torch.cat([parameter.detach().flatten() for parameter in trainer.model.parameters()])


@pytest.mark.parametrize("tokenizer", ["qwen2_5", "qwen3"], indirect=True)
def test_the_sft_recipe_keeps_every_row_and_trains_on_the_solution_alone(tokenizer, monkeypatch):
    monkeypatch.setattr("trl.SFTConfig", lambda **given: SFTConfig(**given, **ON_A_CPU, max_steps=2))
    names = {"MODEL": "model"}
    exec(recipe("trl.md", "SFTTrainer"), names)
    trainer = names["trainer"]
    assert trainer.state.global_step == 2
    for task, row in zip(TASKS, trainer.train_dataset, strict=True):
        learnt = runs(tokenizer, row["input_ids"], [label != -100 for label in row["labels"]])
        thoughtless = [text.replace("<think>\n\n</think>\n\n", "").strip() for text in learnt]
        assert len(learnt) == len(task.reference_turns)
        for text, turn in zip(thoughtless, task.reference_turns, strict=True):
            assert text == written(turn) or turn.content == "Done."


@pytest.mark.parametrize("tokenizer", ["qwen2_5", "qwen3"], indirect=True)
def test_a_right_policy_earns_1_each_wrong_answer_0_and_the_mask_holds_the_models_own_tokens(tokenizer):
    played = Episodes("exports/trl")
    trainer = grpo(played)
    for task in TASKS:
        for name, (turns, label) in episodes(task).items():
            episode = play(trainer, task, turns)
            earned = played.reward([episode["verdict"]], print, print)
            assert (episode["verdict"].strict_label, earned) == (label, [label == "passed"]), name
            own = runs(tokenizer, episode["completion_ids"], episode["env_mask"])
            assert own and own == [*map(written, turns)][: len(own)]
            assert episode["logprobs"] == [-float(counts) for counts in episode["env_mask"]]


def test_an_episodes_tokens_are_the_templates_rendering_of_the_conversation(tokenizer):
    trainer = grpo(Episodes("exports/trl"))
    for task in TASKS:
        episode, rollout = play(trainer, task, task.reference_turns), Rollout(task)
        for turn in task.reference_turns:
            rollout.play(turn)
        whole = tokenizer.apply_chat_template(for_templates(rollout.messages), rollout.tools, tokenize=False)
        assert tokenizer.decode(episode["prompt_ids"] + episode["completion_ids"]) == whole.rstrip()


def test_calls_in_one_reply_are_each_answered(tokenizer):
    task = TASKS[1]
    episode = play(grpo(Episodes("exports/trl")), task, [Turn("", task.reference_calls), Turn("Done.")])
    assert episode["verdict"].strict_pass
    assert tokenizer.decode(episode["completion_ids"]).count("<tool_response>") == len(task.reference_calls)


def test_an_episode_that_outgrows_a_limit_ends_there_and_fails():
    task = TASKS[0]
    whole = play(grpo(Episodes("exports/trl")), task, task.reference_turns)
    own, in_all = sum(whole["env_mask"]), len(whole["prompt_ids"]) + len(whole["completion_ids"])
    for spare, label in ((0, "passed"), (-1, "turn_limit"), (-60, "turn_limit")):
        episode = play(
            grpo(Episodes("exports/trl"), max_completion_length=own + spare), task, task.reference_turns
        )
        assert (episode["verdict"].strict_label, sum(episode["env_mask"])) == (label, own + spare)
        episode = play(grpo(Episodes("exports/trl", max_tokens=in_all + spare)), task, task.reference_turns)
        assert episode["verdict"].strict_label == label
        assert len(episode["prompt_ids"] + episode["completion_ids"]) <= in_all + spare


@pytest.mark.parametrize("tokenizer", ["smollm2"], indirect=True)
def test_a_template_without_tools_is_refused():
    with pytest.raises(Refusal, match="chat template"):
        play(grpo(Episodes("exports/trl")), TASKS[0], TASKS[0].reference_turns)


def test_a_model_taught_by_sft_earns_mixed_rewards_by_real_sampling_and_grpo_moves_it():
    rows = load_dataset("json", data_files="exports/sft/huggingface.jsonl", split="train").select([0])
    quickly = {"max_steps": 150, "learning_rate": 1e-2, "save_strategy": "no", "logging_strategy": "no"}
    config = SFTConfig("out", assistant_only_loss=True, max_length=None, **quickly, **ON_A_CPU)
    teacher = SFTTrainer("model", config, train_dataset=rows)
    teacher.train()
    teacher.save_model("taught")
    tasks = Path("exports/trl/tasks.jsonl")
    tasks.write_text(tasks.read_text().splitlines()[0])
    group = {"num_generations": 8, "per_device_train_batch_size": 8, "max_completion_length": 400}
    trainer = grpo(Episodes("exports/trl"), GRPOTrainer, "taught", max_steps=2, **group)
    before = weights(trainer)
    trainer.train()
    rewards = [step["reward"] for step in trainer.state.log_history if "reward" in step]
    print("mean rewards:", rewards)
    assert any(0 < mean < 1 for mean in rewards)
    assert not torch.equal(before, weights(trainer))


def test_the_exported_script_trains():
    options = "--max_steps 1 --num_generations 2 --per_device_train_batch_size 2 --max_completion_length 8"
    options += " --use_cpu true --bf16 false --report_to none --output_dir checkpoints"
    subprocess.run([sys.executable, "exports/trl/train.py", "--model", "model", *options.split()], check=True)
    assert Path("checkpoints/model.safetensors").exists()


def test_the_tutorial_takes_a_step_of_sft_and_then_one_of_grpo():
    page = "tutorial-training.md"
    script = recipe(page, "SFTTrainer").replace("HuggingFaceTB/SmolLM2-135M-Instruct", "model")
    exec(script, {})
    _, *words = shlex.split(recipe(page, "train.py").replace("\\\n", " "))
    subprocess.run([sys.executable, *words], check=True)
    saved = [Path(folder, "model.safetensors").read_bytes() for folder in ("model", "tuned", "reinforced")]
    assert saved[0] != saved[1] and saved[2]


def test_the_curriculum_recipe_is_fed_saved_and_restored(monkeypatch):
    small = {
        "num_generations": 2,
        "per_device_train_batch_size": 4,
        "max_completion_length": 8,
        "max_steps": 2,
    }
    monkeypatch.setattr("trl.GRPOConfig", lambda **given: GRPOConfig(**given | small | ON_A_CPU))
    names = {"MODEL": "model"}
    exec(recipe("trl.md", "Curriculum("), names)
    state = names["curriculum"].state_dict()
    tallies = [tally for window in state["windows"].values() for tally in window["tallies"].values()]
    assert state["next_seed"] == 5 and 7 < sum(tally["rollouts"] for tally in tallies) <= 8
    restored = Curriculum(state["windows"])
    grpo(Episodes(restored), GRPOTrainer, **small | {"max_steps": 3}, output_dir="checkpoints").train(True)
    assert restored.state_dict()["next_seed"] == 7


def test_two_processes_share_each_group_and_one_curriculum():
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    script = ROOT / "tests/trainers/two_processes.py"
    subprocess.run([sys.executable, *launch, script], check=True, timeout=300)
    first, second = (json.loads(Path(f"process{rank}.json").read_text()) for rank in (0, 1))
    assert first["prompts"] == second["prompts"] and len(set(map(tuple, first["prompts"]))) == 2
    assert first["windows"] == second["windows"]
    assert first["turns"] == second["turns"] == 4
