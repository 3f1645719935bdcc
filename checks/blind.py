"""A driver for playing tasks blind: it shows a player only the messages, the tools and their answers.

deal FOLDER --arm hops:h2 --seeds 1-10    set tasks out, as numbers 1, 2, ...
show FOLDER 1 2                           the conversation so far, and the tools
play FOLDER < moves                       a line for each turn: NUMBER TOOL JSON, or NUMBER say TEXT
rate FOLDER < ratings                     could a person send it? A line each: NUMBER yes, or NUMBER no WHY
reveal FOLDER                             once all are over and rated: verdicts, and the failures' solutions
score FOLDER...                           the pass rate, the ratings and the episodes' length, by arm
"""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path

from poisson_tasks.bundle import Call, Turn
from poisson_tasks.jsontext import dumps
from poisson_tasks.runs import load_settings
from poisson_tasks.tasks import Rollout, decode_bundle
from poisson_tasks.tokens import count_tokens


def rollouts(folder):
    """Each task's episode so far, by its number."""
    lines = (folder / "tasks.jsonl").read_text().splitlines()
    played = {number: Rollout(decode_bundle(line)) for number, line in enumerate(lines, 1)}
    for number, text, calls in map(json.loads, (folder / "moves.jsonl").read_text().splitlines()):
        played[number].play(Turn(text, tuple(Call(*call) for call in calls)))
    return played


def ratings(folder):
    """Whether a person could send each task's request, by its number. Its first rating stands."""
    lines = [line.split() for line in (folder / "ratings.txt").read_text().splitlines() if line.strip()]
    return {int(number): word.startswith("yes") for number, word, *_ in reversed(lines)}


def deal(options):
    first, last = map(int, options.seeds.split("-"))
    source = (
        load_settings(options.config, required=False).changed(tasks={"world": options.world}).open_source()
    )
    seeds = range(first, last + 1)
    # Each arm has seeds of its own, or a player would meet one scenario twice.
    tasks = [source.generate(options.arm[seed % len(options.arm)], seed) for seed in seeds]
    options.folder.mkdir(parents=True, exist_ok=True)
    (options.folder / "moves.jsonl").touch()
    (options.folder / "ratings.txt").touch()
    with (options.folder / "tasks.jsonl").open("a") as file:
        file.writelines(dumps(task) + "\n" for task in tasks)


def show(options):
    played = rollouts(options.folder)
    for number in options.numbers:
        print(f"=== task {number}")
        for tool in played[number].tools:
            print("tool:", dumps(tool["function"]))
        for message in played[number].messages:
            print(f"{message['role']}:", message["content"] or dumps(message["tool_calls"]))


def play(options):
    played = rollouts(options.folder)
    for line in filter(str.strip, sys.stdin):
        number, name, rest = [*line.strip().split(maxsplit=2), ""][:3]
        rollout = played[int(number)]
        if rollout.done:
            print(f"[{number}] this episode is over")
            continue
        turn = Turn(rest.replace("\\n", "\n")) if name == "say" else Turn(calls=(Call(name, rest),))
        answers = rollout.play(turn).answers
        with (options.folder / "moves.jsonl").open("a") as file:
            file.write(dumps([int(number), turn.content, turn.calls]) + "\n")
        print(f"[{number}]", f"{name if turn.calls else 'user'}: {answers[0]}" if answers else "over")


def rate(options):
    with (options.folder / "ratings.txt").open("a") as file:
        file.write(sys.stdin.read() + "\n")


def reveal(options):
    played = rollouts(options.folder)
    if waiting := [number for number, rollout in played.items() if not rollout.done]:
        sys.exit(f"first finish {waiting}")
    if unrated := sorted(played.keys() - ratings(options.folder).keys()):
        sys.exit(f"first rate {unrated}")
    for number, rollout in played.items():
        task, verdict = rollout.task, rollout.verdict()
        print(f"[{number}] {task.world} {task.arm_id} seed {task.seed}: {verdict.label}")
        if not verdict.strict_pass:
            print(*(f"  finding: {finding}" for finding in verdict.findings), sep="\n")
            print(
                *(f"  solution: {turn.content or dumps(turn.calls[0])}" for turn in task.reference_turns),
                sep="\n",
            )


def score(options):
    by_arm = defaultdict(list)
    for folder in (options.folder, *options.more):
        rated = ratings(folder)
        for number, rollout in rollouts(folder).items():
            tokens = count_tokens(dumps([rollout.tools, rollout.messages]))
            by_arm[rollout.task.arm_id].append(
                (rollout.verdict().strict_pass, rated.get(number, False), tokens)
            )
    for arm, results in sorted(by_arm.items()):
        passes, sendable, tokens = zip(*results, strict=True)
        counts = f"{sum(passes)} of {len(passes)} passed, and {sum(sendable)} could be sent"
        print(f"{arm}: {counts}; the longest has {max(tokens):,} tokens")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    verbs = parser.add_subparsers(required=True)
    parsers = {
        verb.__name__: verbs.add_parser(verb.__name__) for verb in (deal, show, play, rate, reveal, score)
    }
    for name, each in parsers.items():
        each.add_argument("folder", type=Path)
        each.set_defaults(verb=globals()[name])
    parsers["deal"].add_argument("--arm", action="append", required=True)
    parsers["deal"].add_argument("--seeds", required=True, metavar="FIRST-LAST")
    parsers["deal"].add_argument("--world")
    parsers["deal"].add_argument("--config", default="tasks.toml", help="settings that name own tools")
    parsers["show"].add_argument("numbers", nargs="+", type=int)
    parsers["score"].add_argument("more", nargs="*", type=Path)
    options = parser.parse_args()
    options.verb(options)
