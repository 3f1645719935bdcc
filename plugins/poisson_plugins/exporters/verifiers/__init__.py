"""Configs that run the tasks under verifiers' `vf-eval`, and one of an endless mix for RL.

A config names tasks and holds none: the taskset, in the files beside this one, generates them. Those
files import verifiers, which takes seconds, so this one does not import them until it is asked to.
"""

import shlex
from pathlib import Path
from typing import Any

from poisson_plugins.providers.chat import Chat
from poisson_plugins.providers.needs import RESPONSES
from poisson_tasks import Refusal, hookimpl
from poisson_tasks.export import Export, Exporter
from poisson_tasks.registry import installed
from poisson_tasks.runs import Target
from poisson_tasks.tasks import TaskSource, file_stem

TASKSET_ID = "poisson-tasks"

# Left unset, the endpoint would be Prime's, and so would the key.
_LOCAL_CLIENT = {"base_url": "http://localhost:8000/v1", "api_key_var": ""}
_MIX = "train-mix"


class Verifiers(Exporter):
    name = "verifiers"
    description = "a vf-eval config for each arm, and an endless mix of them for RL"

    def write(self, job: Export, folder: Path) -> list[str]:
        import tomlkit

        shared, endpoint, ids = _shared(job), _Endpoint(job), job.arm_ids
        seeds, split = list(job.seeds), job.arms[0].split
        tasksets = {file_stem(id): {"arm": id, "split": split, "seeds": seeds} for id in ids}
        tasksets = {stem: taskset | shared for stem, taskset in tasksets.items()}
        tasksets[_MIX] = _training(job, shared)
        commands = [f"# {note}" for note in endpoint.notes]
        for stem, taskset in tasksets.items():
            env = {"taskset": {"id": TASKSET_ID} | taskset, "agent": endpoint.agent}
            config = {"push": False} | endpoint.config | {"env": env}
            (folder / f"{stem}.toml").write_text(tomlkit.dumps(config), encoding="utf-8")
            words = ["vf-eval", "@", str(job.out / f"{stem}.toml"), "--no-push"]
            words += ["--client.base-url", endpoint.config["client"]["base_url"]]
            words += [] if "model" in config else ["--model", "MODEL"]
            commands.append(shlex.join([*words, "-n", "100"] if stem == _MIX else words))
        return commands

    def __getattr__(self, name: str) -> Any:
        """The taskset's classes, which `poisson_tasks` re-exports."""
        if not name.startswith("Export"):
            raise AttributeError(name)
        from poisson_plugins.exporters.verifiers import taskset

        return getattr(taskset, name)


def _shared(job: Export) -> dict[str, Any]:
    """What every taskset of the export is told besides its arms. The salt stays in the settings file."""
    shared: dict[str, Any] = {"world": job.world.name, "generator_version": job.generator_version}
    if job.source.world_file:
        shared["world_file"] = str(job.source.world_file)
    if job.source.tools or job.source.salt or job.source.system_prompt:
        if job.settings_file is None:
            raise Refusal(
                "verifiers reads own tools, a salt or a system prompt from a settings file; name one"
            )
        shared["settings"] = str(job.settings_file)
    if job.settings and job.settings.limits.max_model_calls:
        shared["task"] = {"max_model_calls": job.settings.limits.max_model_calls}
    return shared


def _training(job: Export, shared: dict[str, Any]) -> dict[str, Any]:
    """The endless taskset. A mix other than the plan's may be set in another world."""
    if job.training_mix:
        world = TaskSource(registry=job.source.registry).world_for(job.training_mix.arms)
        shared = shared | {"world": world.name, "generator_version": world.versions[-1]}
    mix = job.training_mix or job.mix
    return {"mix": mix.terms if mix else [f"{id}=1" for id in job.arm_ids], "split": "train"} | shared


class _Endpoint:
    """The model of the settings, called as `run` calls it, if it speaks one of OpenAI's APIs."""

    def __init__(self, job: Export) -> None:
        self.config: dict[str, Any] = {"client": _LOCAL_CLIENT}
        self.agent: dict[str, Any] = {"runtime": {"type": "subprocess"}}
        self.notes: list[str] = []
        if settings := job.settings:
            model, sampling = settings.model, settings.decoding.model_dump(exclude_none=True)
            self.config |= {"num_rollouts": settings.attempts(), "sampling": sampling}
            provider = (job.source.registry or installed()).providers.get(str(model.provider))
            if isinstance(provider, Chat):
                url = model.base_url or provider.base_url
                key = provider.key_variable if model.api_key_env is None else model.api_key_env
                name = model.name or provider.model or ""
                target = Target(name, url and provider.endpoint(url), sampling, key)
                self._call(provider, target, own_tools=bool(job.source.tools))
        if "model" not in self.config:
            self.notes.append("Give your model's name for MODEL, and its Chat Completions endpoint.")

    def _call(self, provider: Chat, target: Target, own_tools: bool) -> None:
        needs = provider.needs(target)
        if target.model:
            self.config["model"] = target.model.removeprefix(RESPONSES * needs.responses)
        if target.base_url:
            self.config["client"] = {"base_url": target.base_url, "api_key_var": target.key_variable}
        harness: dict[str, Any] = {"responses": True} if needs.responses else {}
        # These two change only the odd patterns of a team's own tools.
        if needs.subset != "all" and (own_tools or needs.subset not in ("openai", "grammar")):
            harness["subset"] = needs.subset
        if harness:
            self.agent["harness"] = {"id": TASKSET_ID} | harness
        if (
            provider.is_openai(target)
            and not needs.responses
            and self.config["sampling"].pop("max_tokens", 0)
        ):
            self.notes.append(
                "max_tokens is left out: OpenAI's reasoning models refuse it as verifiers sends it."
            )


@hookimpl
def poisson_exporters() -> list[Exporter]:
    return [Verifiers()]
