"""Configs that run the tasks under verifiers' `vf-eval`, and one of an endless mix for RL.

A config names tasks and holds none: the taskset, in the files beside this one, generates them. Those
files import verifiers, which takes seconds, so this one does not import them until it is asked to.
"""

import shlex
from pathlib import Path
from typing import Any

from poisson_tasks import Refusal, hookimpl
from poisson_tasks.export import Export, Exporter
from poisson_tasks.registry import installed
from poisson_tasks.tasks import file_stem

TASKSET_ID = "poisson-tasks"

_CHAT_PROVIDERS = ("openai", "openai-compatible", "ollama", "vllm")
# Left unset, the endpoint would be Prime's, and so would the key.
_LOCAL_CLIENT = {"base_url": "http://localhost:8000/v1", "api_key_var": ""}
_MIX = "train-mix"


class Verifiers(Exporter):
    name = "verifiers"
    description = "a vf-eval config for each arm, and an endless mix of them for RL"

    def write(self, job: Export, folder: Path) -> list[str]:
        import tomlkit

        shared, endpoint, ids = _shared(job), _endpoint(job), job.arm_ids
        seeds, split = list(job.seeds), job.arms[0].split
        tasksets = {file_stem(id): {"arm": id, "split": split, "seeds": seeds} for id in ids}
        tasksets[_MIX] = {"mix": [f"{id}=1" for id in ids], "split": "train"}
        commands = []
        if "model" not in endpoint:
            commands.append("# Give your model's name for MODEL, and its Chat Completions endpoint.")
        elif job.settings and job.settings.model.provider == "openai":
            del endpoint["sampling"]["max_tokens"]
            commands.append(
                "# max_tokens is left out: OpenAI's reasoning models refuse it as verifiers sends it."
            )
        for stem, taskset in tasksets.items():
            env = {
                "taskset": {"id": TASKSET_ID} | taskset | shared,
                "agent": {"runtime": {"type": "subprocess"}},
            }
            config = {"push": False} | endpoint | {"env": env}
            (folder / f"{stem}.toml").write_text(tomlkit.dumps(config), encoding="utf-8")
            words = ["vf-eval", "@", str(job.out / f"{stem}.toml"), "--no-push"]
            words += ["--client.base-url", endpoint["client"]["base_url"]]
            words += [] if "model" in endpoint else ["--model", "MODEL"]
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
    shared: dict[str, Any] = {"generator_version": job.arms[0].generator_version}
    if job.source.tools or job.source.salt or job.source.system_prompt:
        if job.settings_file is None:
            raise Refusal(
                "verifiers reads own tools, a salt or a system prompt from a settings file; name one"
            )
        shared["settings"] = str(job.settings_file)
    if job.settings and job.settings.limits.max_model_calls:
        shared["task"] = {"max_model_calls": job.settings.limits.max_model_calls}
    return shared


def _endpoint(job: Export) -> dict[str, Any]:
    """The model of the settings, if it speaks Chat Completions, and how it is sampled."""
    if job.settings is None:
        return {"client": _LOCAL_CLIENT}
    model, sampling = job.settings.model, job.settings.decoding.model_dump(exclude_none=True)
    config = {"num_rollouts": job.settings.attempts(), "client": _LOCAL_CLIENT, "sampling": sampling}
    if model.provider not in _CHAT_PROVIDERS:
        return config
    provider = (job.source.registry or installed()).providers.need(str(model.provider))
    key = provider.key_variable if model.api_key_env is None else model.api_key_env
    if url := model.base_url or provider.base_url:
        config["client"] = {"base_url": url, "api_key_var": key}
    return ({"model": name} if (name := model.name or provider.model) else {}) | config


@hookimpl
def poisson_exporters() -> list[Exporter]:
    return [Verifiers()]
