"""One of two training processes that split each group. One's episodes last longer than the other's."""

import json
from pathlib import Path

from accelerate.utils import gather_object
from trl import GRPOConfig, GRPOTrainer

from poisson_plugins.exporters.trl.grpo import Episodes
from poisson_tasks.tasks import Curriculum

seen = {"prompts": [], "turns": 0}


class Scripted(GRPOTrainer):
    def _generate_single_turn(self, prompt_ids, images, num_generations):
        gather_object([len(prompt_ids)])  # As with a vLLM server, every process must take part.
        is_first = seen["turns"] % 2 == 0
        seen["turns"] += 1
        seen["prompts"] += prompt_ids if is_first else []
        text = "Shall I?" if is_first and self.accelerator.is_main_process else "No."
        return [self.processing_class.encode(f"{text}<|im_end|>")], None, None


curriculum = Curriculum(["hops"])
sizes = {"num_generations": 2, "per_device_train_batch_size": 1, "max_steps": 2}
config = GRPOConfig("out", use_cpu=True, bf16=False, report_to="none", **sizes)
trainer = Scripted("model", args=config, **Episodes(curriculum).trainer_arguments())
trainer.train()
seen["windows"] = curriculum.state_dict()["windows"]
Path(f"process{trainer.accelerator.process_index}.json").write_text(json.dumps(seen))
