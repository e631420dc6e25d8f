"""The other commands, at the usual size and at ten times that, on Linux and under Wine."""

import shutil
import signal
import time
from functools import partial
from pathlib import Path
from typing import Any

from harness import Bench, Words, as_time, cost_of, medians
from support import by_hand, nvidia, systems

LINE = "Epoch 12/100 391/391 [==============================] - 4s 9ms/step - loss: 0.6931 - accuracy: 0.5012\n"
ERROR = "Could not load dynamic library 'cudart64_110.dll'; dlerror: cudart64_110.dll not found\n"
COMMANDS = [
    "--help",
    "plan torch",
    "doctor",
    "doctor --all",
    "explain train.log",
    "device",
    "driver",
    "install tensorflow --no-verify",
    "toolkit list",
    "run -- nvcc",
    "env",
    "undo --dry-run",
    "clean --dry-run",
]


def times_on(
    machine: Any,
    environments: int,
    path_entries: int,
    log_size: int,
    commands: list[str] = COMMANDS,
) -> dict[str, float]:
    for index in range(path_entries):
        machine.add_library_folder(
            by_hand.write_files(machine.folder.parent / f"p{index}", {"tool": ""})
        )
    by_hand.toolkit(machine, "11.2", "8.1.0")
    for index in range(environments):
        env = machine.venv(f"env{index}")
        by_hand.tensorflow(machine, env, "2.10.1", "11.2", 8)
    toolkit = by_hand.write_files(machine.folder / "cuda-11.2", nvidia.nvcc(machine.name, "11.2"))
    next(toolkit.glob("bin/*")).chmod(0o755)
    machine.variables |= {"CUDA_PATH": machine.native(toolkit), "VIRTUAL_ENV": machine.native(env)}
    log: Path = machine.work / "train.log"
    log.write_text(LINE * (log_size // len(LINE)) + ERROR)
    machine.install("tensorflow", "--source", "conda").ok()
    words: list[Words] = [[machine.executable, *each.split()] for each in commands]
    times = medians(3, *(partial(cost_of, machine, each) for each in words))
    shutil.rmtree(machine.folder.parent)
    return dict(zip(commands, times, strict=True))


def time_to_stop(bench: Bench) -> float:
    machine = bench.machine()
    bench.server.cap, bench.server.sent = 5_000_000, 0
    process = machine.start(
        machine.executable,
        "install",
        "tensorflow==2.10",
        "--env",
        machine.venv(),
        "--source",
        "conda",
        "--yes",
    )
    while bench.server.sent < 50_000_000:
        time.sleep(0.1)
    start = time.perf_counter()
    process.send_signal(signal.SIGINT)
    process.communicate()
    bench.server.cap = None
    return time.perf_counter() - start


def scale(bench: Bench, _rounds: int) -> None:
    print("Ctrl-C during the downloads stops install in", as_time(time_to_stop(bench)))
    sizes = [(5, 50, 1_000_000), (50, 500, 1_000_000_000)]
    many = times_on(
        systems.Linux(bench.folder / "m", bench.server), 50, 0, 1_000_000, ["doctor --all"]
    )
    print("doctor --all on 50 environments, with a short path:", as_time(many["doctor --all"]))
    columns = [times_on(systems.Linux(bench.folder / "m", bench.server), *size) for size in sizes]
    (bench.folder / "wine").mkdir()
    with systems.wine_prefix(bench.folder / "wine") as prefix:
        columns += [
            times_on(systems.Windows(bench.folder / "m", bench.server, prefix), *size)
            for size in sizes
        ]
    print("| Command | Linux | Linux, large | Wine | Wine, large |")
    for command in columns[0]:
        print(
            f"| `{command}` | " + " | ".join(as_time(column[command]) for column in columns) + " |"
        )
