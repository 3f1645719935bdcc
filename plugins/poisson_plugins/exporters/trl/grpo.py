"""What TRL's `GRPOTrainer` needs to train on tasks: a dataset, a rollout function and a reward."""

import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any, Final

from accelerate.utils import broadcast_object_list, gather_object
from datasets import Dataset
from transformers import TrainerCallback

from poisson_plugins.exporters.taskfile import TaskFile
from poisson_plugins.exporters.trl.tokens import Codec, TokenEpisode
from poisson_tasks import Refusal
from poisson_tasks.jsontext import encode, loads
from poisson_tasks.tasks import Bundle, Curriculum, Rollout, Verdict, reward

#: The rows of a curriculum's dataset, which only count the groups of one epoch.
_GROUPS_OF_AN_EPOCH: Final = 10_000
_CURRICULUM_FILE: Final = "curriculum.json"


class Episodes:
    """Plays a trainer's model on the tasks of an export's folder, or on those that a curriculum draws.

    `max_tokens` bounds an episode with its prompt, and is by default the model's context. `partial_credit`
    and `waste_cost` shape the reward.
    """

    def __init__(
        self,
        tasks: Path | str | Curriculum,
        *,
        max_tokens: int | None = None,
        max_model_calls: int | None = None,
        partial_credit: float = 0.0,
        waste_cost: float = 0.0,
    ) -> None:
        self._tasks = tasks if isinstance(tasks, Curriculum) else TaskFile(tasks)
        self._max_tokens, self._max_model_calls = max_tokens, max_model_calls
        self._shape = {"partial_credit": partial_credit, "waste_cost": waste_cost}

    @property
    def dataset(self) -> Dataset:
        """A row for each group. Its `prompt` names a task, and is never shown to the model."""
        if isinstance(self._tasks, Curriculum):
            return Dataset.from_dict({"prompt": [f"group {n}" for n in range(_GROUPS_OF_AN_EPOCH)]})
        rows = [{"prompt": e.task_id, "arm": e.arm_id, "seed": e.seed} for e in self._tasks.entries]
        return Dataset.from_list(rows)

    def trainer_arguments(self) -> dict[str, Any]:
        """The keyword arguments of `GRPOTrainer`, apart from the model and its config."""
        return {
            "train_dataset": self.dataset,
            "rollout_func": self.rollout,
            "reward_funcs": self.reward,
            "callbacks": [_KeepCurriculum(self._tasks)] if isinstance(self._tasks, Curriculum) else [],
        }

    def rollout(self, prompts: list[str], trainer: Any) -> dict[str, Any]:
        """The `rollout_func`: an episode for each prompt. Its `env_mask` marks the model's own tokens."""
        codec, most_written = Codec(trainer), trainer.args.max_completion_length or math.inf
        episodes = [
            TokenEpisode(Rollout(task, self._max_model_calls), codec, most_written, self._context(trainer))
            for task in self._tasks_for(prompts, trainer)
        ]
        # Generating is collective, so a process whose episodes are over goes on with the others.
        while any(gather_object([not episode.done for episode in episodes])):
            playing = [episode for episode in episodes if not episode.done]
            contexts = [episode.ids for episode in playing] or [episodes[0].prompt_ids]
            sampled, logprobs, *_ = trainer._generate_single_turn(contexts, None, 1)
            for place, episode in enumerate(playing):
                episode.step(sampled[place], logprobs[place] if logprobs else None)
        verdicts = [episode.rollout.verdict() for episode in episodes]
        if isinstance(self._tasks, Curriculum) and trainer.model.training:
            _feed(self._tasks, [episode.rollout.task for episode in episodes], verdicts)
        return {
            "prompt_ids": [episode.prompt_ids for episode in episodes],
            "completion_ids": [episode.completion_ids for episode in episodes],
            "logprobs": [episode.logprobs for episode in episodes] if logprobs else None,
            "env_mask": [episode.mask for episode in episodes],
            "verdict": verdicts,
        }

    def reward(self, verdict: list[Verdict], log_metric: Any, log_extra: Any, **_: Any) -> list[float]:
        """The reward function. It also logs the pass rate, and each episode's label."""
        log_metric("strict_pass", fmean(each.strict_pass for each in verdict))
        log_extra("label", [each.strict_label for each in verdict])
        return [reward(each, **self._shape) for each in verdict]

    def _tasks_for(self, prompts: list[str], trainer: Any) -> list[Bundle]:
        if not all(isinstance(prompt, str) for prompt in prompts):
            raise Refusal("these rows name no tasks; train on this object's `dataset`")
        if isinstance(self._tasks, TaskFile):
            tasks = {prompt: self._tasks[prompt] for prompt in set(prompts)}
        else:
            # A group may be spread over processes, so one of them draws for all.
            groups = dict.fromkeys(gather_object(prompts))
            drawn = {name: self._tasks.sample() for name in groups if trainer.accelerator.is_main_process}
            (tasks,) = broadcast_object_list([drawn])
        return [tasks[prompt] for prompt in prompts]

    def _context(self, trainer: Any) -> float:
        model = getattr(trainer.model.config.get_text_config(), "max_position_embeddings", None)
        limits = (self._max_tokens, model, trainer.args.use_vllm and trainer.args.vllm_max_model_length)
        return min(filter(None, limits), default=math.inf)


def _feed(curriculum: Curriculum, tasks: list[Bundle], verdicts: list[Verdict]) -> None:
    """Give the curriculum each group's passes, from every process."""
    groups = defaultdict(list)
    mine = [(task.arm_id, task.seed, each.strict_pass) for task, each in zip(tasks, verdicts, strict=True)]
    for arm, seed, passed in gather_object(mine):
        groups[arm, seed].append(passed)
    for (arm, _), passes in groups.items():
        curriculum.update(arm, passes)


class _KeepCurriculum(TrainerCallback):
    """Saves a curriculum in each checkpoint, and restores it when a run goes on from one."""

    def __init__(self, curriculum: Curriculum) -> None:
        self._curriculum = curriculum

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if args.should_save:
            self._file(args, state).write_bytes(encode(self._curriculum.state_dict()))

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._file(args, state).exists():
            self._curriculum.load_state_dict(loads(self._file(args, state).read_bytes()))

    @staticmethod
    def _file(args: Any, state: Any) -> Path:
        return Path(args.output_dir, f"checkpoint-{state.global_step}", _CURRICULUM_FILE)
