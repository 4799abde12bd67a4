"""Builds, indexes, sorts and serialises records. The argument is how many."""
import json
import random
import sys
from typing import Any

count = int(sys.argv[1])
draw = random.Random(1)
rows: list[dict[str, Any]] = [
    {"id": i, "user": "u%d" % draw.randrange(count // 8),
     "tags": [str(draw.randrange(500)) for _ in range(4)], "v": draw.random()}
    for i in range(count)]
by_user: dict[str, list[dict[str, Any]]] = {}
for row in rows:
    by_user.setdefault(row["user"], []).append(row)
rows.sort(key=lambda row: (row["user"], row["v"]))
print(len(by_user), len(json.loads(json.dumps(rows))))
