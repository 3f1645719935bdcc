"""GRPO on the tasks in this folder. It takes --model, and every option of TRL's GRPOConfig."""

from pathlib import Path

from trl import GRPOConfig, GRPOTrainer, TrlParser

from poisson_plugins.exporters.trl.grpo import Episodes

if __name__ == "__main__":
    parser = TrlParser(GRPOConfig, description=__doc__)
    parser.add_argument(
        "--model", required=True, help="a model's name or folder; its template must take tools"
    )
    # This bounds all that the model writes in an episode, for which TRL's default is too little.
    parser.set_defaults(max_completion_length=4096)
    config, options = parser.parse_args_and_config()

    episodes = Episodes(Path(__file__).parent)
    trainer = GRPOTrainer(options.model, args=config, **episodes.trainer_arguments())
    trainer.train(config.resume_from_checkpoint)
    trainer.save_model()
