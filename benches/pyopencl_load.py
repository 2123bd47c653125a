"""Prints the seconds that PyOpenCL takes to load the programs in a folder: DEVICE FOLDER."""

import importlib
import sys
import time
from pathlib import Path

import pyopencl as cl


def main(name: str, folder: str) -> None:
    # PyOpenCL would import these at its first build, on the clock.
    for module in (
        "platformdirs",
        "pyopencl.cache",
        "pyopencl.characterize",
        "pyopencl.invoker",
    ):
        importlib.import_module(module)
    devices = (d for platform in cl.get_platforms() for d in platform.get_devices())
    context = cl.Context([next(d for d in devices if d.name.strip() == name)])
    texts = [path.read_text() for path in sorted(Path(folder).glob("*.cl"))]
    start = time.perf_counter()
    programs = [cl.Program(context, text).build(["-I", folder]) for text in texts]
    kernels = [program.all_kernels() for program in programs]
    seconds = time.perf_counter() - start
    if not all(kernels):
        sys.exit("a program has no kernel")
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
