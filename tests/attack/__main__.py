"""Attacks the walk with seeded levels: python -m tests.attack FIRST_SEED COUNT [WORD ...]

Words, such as `lip` or `godot4`, keep only the cases that have them all. `no-fixes` leaves out the
search for fixes, which takes most of the time. Ctrl+C prints the counts so far.
"""

import sys
from collections import Counter, defaultdict
from contextlib import closing, suppress
from itertools import product

from probe_studio.common.worker import Worker
from tests.attack.cases import KINDS
from tests.attack.judging import attacked

COLUMNS = "cases", "runs", "planted", "did not take", "findings", "fixes", "false alarm", "miss", "bad fix"

first, count, *words = sys.argv[1:]
with_fixes, totals = "no-fixes" not in words, defaultdict(Counter)
kinds = [each for each in KINDS if set(words) <= {*each, "no-fixes"}]
with closing(Worker()) as worker, suppress(KeyboardInterrupt):
    for seed, kind in product(range(int(first), int(first) + int(count)), kinds):
        counts, wrong = worker.call(attacked, kind, seed, with_fixes)
        for verdict, particulars in wrong:
            print(f"{' '.join(kind)} {seed}: {verdict}: {particulars}", flush=True)
        for row in (kind[0], "all"):
            totals[row] += counts + Counter(verdict for verdict, _ in wrong)
print(" " * 16, *(f"{name:>12}" for name in COLUMNS))
for row in sorted(totals, key=lambda each: each == "all"):
    print(f"{row:16}", *(f"{totals[row][name]:12,}" for name in COLUMNS))
sys.exit(any(totals["all"][name] for name in COLUMNS[-3:]))
