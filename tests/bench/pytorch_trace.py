"""Writes a synthetic trace with the layout, and about the mix of events, of PyTorch's profiler."""

import random
from pathlib import Path

BYTES_PER_LAUNCH = 2350
THREAD = '"pid": 2910249, "tid": 2919752'
STREAM = '"pid": 0, "tid": 7'


def time_text(ns: int) -> str:
    return f"{ns // 1000}.{ns % 1000:03}"


def slice_text(category: str, name: str, place: str, start_ns: int, duration_ns: int, args: str) -> str:
    return (f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", {place},\n'
            f'    "ts": {time_text(start_ns)}, "dur": {time_text(duration_ns)},\n'
            f'    "args": {{\n      {args}\n    }}\n  }},\n')


def flow_text(phase: str, correlation: int, place: str, ns: int) -> str:
    return (f'  {{\n    "ph": "{phase}", "id": {correlation}, {place}, "ts": {time_text(ns)},\n'
            f'    "cat": "ac2g", "name": "ac2g", "bp": "e"\n  }},\n')


def write_trace(path: Path, size_bytes: int) -> None:
    pick = random.Random(1).randrange
    starts_ns = range(4458676524274762, 4458676524274762 + size_bytes // BYTES_PER_LAUNCH * 100_000, 100_000)
    with path.open("w") as out:
        out.write('{\n  "schemaVersion": 1,\n  "traceEvents": [\n')
        for launch, start_ns in enumerate(starts_ns):
            for depth in range(4):
                number = 4 * launch + depth
                out.write(slice_text("cpu_op", f"aten::operator_{number % 211}", THREAD, start_ns + 5000 * depth + pick(999),
                                     90_000 - 10_000 * depth + pick(999),
                                     f'"External id": {number},"Record function id": {number}, "Ev Idx": {number}'))
        for launch, start_ns in enumerate(starts_ns):
            ids = f'"External id": {4 * launch + 3},      "correlation": {2 * launch + 1}'
            call_ns, kernel_ns = start_ns + 20_000 + pick(999), start_ns + 40_000 + pick(9999)
            name = (f"void at::native::vectorized_elementwise_kernel<4, at::native::Functor{launch % 97}<float, float>, "
                    "at::detail::Array<char*, 2> >(int, at::detail::Array<char*, 2>)")
            out.write(slice_text("kernel", name, STREAM, kernel_ns, 2000 + pick(80_000), ids + (
                ',      "queued": 0, "device": 0, "context": 1,      "stream": 7,      "registers per thread": 16,      '
                f'"shared memory": 0,      "blocks per SM": 0.018519,      "warps per SM": 0.074074,      "grid": '
                f'[{1 + launch % 97}, 1, 1],      "block": [128, 1, 1],      "est. achieved occupancy %": 0')))
            out.write(flow_text("f", 2 * launch + 1, STREAM, kernel_ns))
            out.write(slice_text("cuda_runtime", "cudaLaunchKernel", THREAD, call_ns, 8000 + pick(3000), ids + ', "cbid": 211'))
            out.write(flow_text("s", 2 * launch + 1, THREAD, call_ns))
            out.write(slice_text("cuda_runtime", "cudaEventRecord", THREAD, call_ns + 20_000, 1000 + pick(999),
                                 f'"External id": {4 * launch + 3},      "cbid": 135, "correlation": {2 * launch + 2}'))
            out.write(flow_text("f", 2 * launch + 2, THREAD, call_ns + 20_000))
        out.write(f'  {{"ph": "M", "name": "thread_name", {THREAD}, "args": {{"name": "python"}}}}\n  ]\n}}\n')
