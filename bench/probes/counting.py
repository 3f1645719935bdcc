"""The tokens of each arm's texts, over its tasks."""

import json
import sys
from statistics import fmean

from poisson_tasks.tokens import count_tokens

arms = json.load(sys.stdin)["shown"]
print(json.dumps({arm: fmean(sum(map(count_tokens, texts)) for texts in arms[arm]) for arm in arms}))
