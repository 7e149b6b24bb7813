"""As run.ts, through the Python SDK."""

import json
import sys
import time

from cellblock import Cellblock

with Cellblock() as cb:
    for line in sys.stdin:
        start = time.perf_counter()
        result = cb.run(json.loads(line))
        ms = (time.perf_counter() - start) * 1000
        print(json.dumps({"ms": ms, "value": str(result.value if result.ok else result.error)}), flush=True)
