"""Stands in for longstride_survey, so that no test depends on a clock.

Longstride takes the milliseconds in OUR_TIME, and those in SLOW_TIME on inputs that hold SLOW_CASE.
The peer's settings take 4 and 2. FAULTS maps a contender to what it does in a second case.
"""

import json
import os
import signal
import sys
import time

if sys.argv[1:] == ["--platform"]:
    platform = dict(backend="Serial", device="A <b> CPU", driver="none", host_threads=1)
    sys.exit(print(*(f"platform\t{key}\t{value}" for key, value in platform.items()), sep="\n"))

OPERATIONS = {"gemm": "product", "permutation": "copy", "solve": "solve", "spgemm": "product"}
OPERATIONS |= {
    "spmv": "1_column",
    "vectors": "dot",
    "add": "sum",
    "cg": "solution",
    "ilu": "set_up",
    "hooks": "spadd",
    "ilu_k": "set_up",
    "assembly": "triplets",
    "dense_lu": "factors",
}
OPERATIONS |= {name: name for name in ("square", "half", "mixed", "batch")}
CONTENDERS = ("longstride", "peer:slow", "peer:fast")
faults = json.loads(os.environ.get("FAULTS", "{}"))
opened = 0
for line in sys.stdin:
    request = line.rstrip("\n").split("\t")
    if request[0] == "open":
        opened += 1
        is_slow = os.environ.get("SLOW_CASE", "no case") in request[2]
        ours = float(os.environ["SLOW_TIME"] if is_slow else os.environ.get("OUR_TIME", 1))
        small_call = "gemm" if request[2].startswith("gemm") else "fill"
        operation = small_call if request[1] == "calls" else OPERATIONS[request[1]]
        operations = (operation, *os.environ.get("LATER_OPERATIONS", "").split())
        names = (f"{each}/{contender}" for each in operations for contender in CONTENDERS)
        print("answer", *names, sep="\t", flush=True)
        continue
    number = int(request[1]) % len(CONTENDERS)
    fault = faults.get(CONTENDERS[number]) if opened == 2 else None
    if fault == "crash":
        print("last words", flush=True)
        os.abort()
    if fault == "end the run":
        os.kill(os.getppid(), signal.SIGTERM)
    if fault in ("hang", "end the run"):
        time.sleep(60)
    seconds = (ours, 4, 2)[number] / 1e3
    answer = f"answer\tseconds={seconds},{seconds}\tflops=9\tentries=9\tmultiplications=9"
    print("chatter", f"refusal\t{fault}" if fault else answer, sep="\n", flush=True)
