"""verl's own config, dataset and agent loop worker, with a stub in place of its inference server."""

import asyncio
import shlex

import hydra
import pytest
from verl.experimental.agent_loop.agent_loop import AgentLoopWorker
from verl.protocol import DataProto
from verl.utils.dataset.rl_dataset import RLHFDataset, collate_fn
from verl.workers.rollout.replica import TokenOutput

from poisson_plugins.exporters.templates import for_templates
from poisson_tasks import Refusal
from poisson_tasks.tasks import Call, Rollout, Turn, decode_bundle
from tests.exporters.talking import episodes
from tests.trainers.tiny import TASKS, exported, runs, save_model, written


class Server:
    """Gives the next of `texts` for each request."""

    async def generate(self, request_id, *, prompt_ids, sampling_params):
        ids = self.tokenizer.encode(next(self.texts))[: sampling_params["max_tokens"]]
        return TokenOutput(token_ids=ids, log_probs=[-1.0] * len(ids), extra_fields={"max_global_steps": 0})


class Verl:
    """Set up with the overrides that `export` prints."""

    def __init__(self, folder, *overrides):
        self.tokenizer = Server.tokenizer = save_model(folder / "model")
        printed = shlex.split(exported("verl", folder / "verl").usage[-1])
        words = [*printed, f"actor_rollout_ref.model.path={folder / 'model'}", *overrides]
        words += ["actor_rollout_ref.rollout.name=vllm", "actor_rollout_ref.rollout.calculate_log_probs=true"]
        words += ["+actor_rollout_ref.model.override_config.attn_implementation=eager"]
        with hydra.initialize_config_module("verl.trainer.config", version_base=None):
            self.config = hydra.compose("ppo_trainer", words)
        self.rows = RLHFDataset(self.config.data.train_files, self.tokenizer, self.config.data)
        self.server = Server()
        self.worker = AgentLoopWorker(self.config, self.server)

    def play(self, task, texts):
        """The batch that verl would train on."""
        self.server.texts = iter(texts)
        rows = DataProto.from_single_dict(collate_fn([self.rows[TASKS.index(task)]]))
        return asyncio.run(self.worker.generate_sequences(rows))


@pytest.fixture(scope="module")
def verl(tmp_path_factory):
    # A policy that never stops needs room for its whole allowance.
    return Verl(tmp_path_factory.mktemp("verl"), "data.max_response_length=30000")


def outcome(output):
    return output.non_tensor_batch["label"][0], output.batch["rm_scores"].sum().item()


def test_a_right_policy_earns_1_each_wrong_answer_0_and_the_mask_holds_the_models_own_tokens(verl):
    for task in TASKS:
        for name, (turns, label) in episodes(task).items():
            output = verl.play(task, map(written, turns))
            assert outcome(output) == (label, label == "passed"), name
            batch = output.batch[0]
            own = runs(verl.tokenizer, batch["responses"].tolist(), batch["response_mask"].tolist())
            assert own and own == [*map(written, turns)][: len(own)]
            assert batch["rollout_log_probs"].tolist() == (-batch["response_mask"]).tolist()


def test_an_episodes_tokens_are_the_templates_rendering_of_the_conversation(verl):
    for task in TASKS:
        batch, rollout = verl.play(task, map(written, task.reference_turns)).batch[0], Rollout(task)
        for turn in task.reference_turns:
            rollout.play(turn)
        whole = verl.tokenizer.apply_chat_template(
            for_templates(rollout.messages), rollout.tools, tokenize=False
        )
        assert verl.tokenizer.decode(batch["input_ids"][batch["attention_mask"].bool()]) == whole.rstrip()


def test_a_broken_call_beside_a_good_one_is_not_lost(verl):
    task = TASKS[1]
    first, *rest = task.reference_turns
    both = Turn("", (*first.calls, Call(task.reference_calls[-1].name, "{")))
    assert outcome(verl.play(task, map(written, [both, *rest]))) == ("malformed_call", 0)


def test_validation_is_on_the_eval_split(verl):
    rows = RLHFDataset(verl.config.data.val_files, verl.tokenizer, verl.config.data)
    assert [decode_bundle(rows[n]["extra_info"]["task"]).split for n in range(len(rows))] == ["eval"] * 3


@pytest.mark.parametrize("room", [10, 100])
def test_an_episode_that_outgrows_its_room_fails(tmp_path, room):
    output = Verl(tmp_path, f"data.max_response_length={room}").play(
        TASKS[0], map(written, TASKS[0].reference_turns)
    )
    assert outcome(output) == ("turn_limit", 0) and output.batch["responses"].shape == (1, room)


def test_a_prompt_is_never_cut(tmp_path):
    with pytest.raises(Refusal, match=r"raise data\.max_prompt_length"):
        Verl(tmp_path, "data.max_prompt_length=512").play(TASKS[0], [])
