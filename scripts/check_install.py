"""Install the built wheel in new environments, as users do, and run `use_install.py` in each.

python scripts/check_install.py [plain] [lowest] [transformers] [parquet] [ray]
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from configparser import ConfigParser
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
SETUP = ConfigParser()
SETUP.read(ROOT / "setup.cfg", encoding="utf-8")
EXTRAS = SETUP["options.extras_require"]
# The extras of each environment. Ray stays out of `lowest`, where it would need a newer pyarrow.
ENVIRONMENTS = {
    "lowest": [extra for extra in EXTRAS if extra not in ("dev", "ray")],
    **{extra: [extra] for extra in EXTRAS if extra != "dev"},
    "plain": [],
}
AT_ONCE = 2
UV = (sys.executable, "-m", "uv", "--quiet")


def run(*command: object, cwd: Path = ROOT, **variables: str) -> str:
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    result = subprocess.run(
        [*map(str, command)], cwd=cwd, env=environment | variables, capture_output=True, text=True
    )
    if result.returncode:
        raise ChildProcessError(f"{' '.join(result.args)}\n{result.stdout}{result.stderr}")
    return result.stdout


def torch_pin() -> str:
    """The file that pip takes. uv ignores pip's settings, and would fetch a CUDA build instead."""
    options = "--quiet --dry-run --no-deps --ignore-installed --report - -c constraints.txt"
    report = json.loads(run(sys.executable, "-m", "pip", "install", *options.split(), "torch"))
    return f"torch @ {report['install'][0]['download_info']['url']}"


def lowest_pins() -> list[str]:
    """Exact pins, so that a lower bound which cannot be installed is a failure too."""
    declared = "\n".join([SETUP["options"]["install_requires"], *EXTRAS.values()])
    bounds = dict(re.findall(r"^([\w-]+)\S*?>=([\d.]+)", declared, re.MULTILINE))
    del bounds["torch"]
    bounds["typer-slim"] = bounds["typer"]  # An older weasel needs it, and it overwrites typer.
    return [f"{name}=={version}" for name, version in bounds.items()]


def check(name: str, wheel: Path, torch: str, scratch: Path) -> bool:
    start = time.perf_counter()
    # A thread's environments take turns at one path, so that they share compiled bytecode.
    venv = scratch / threading.current_thread().name
    python = Path(sysconfig.get_path("scripts", "venv", {"base": venv}), "python")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    work = scratch / name
    copytree(ROOT / "assets", work / "assets", ignore=lambda *_: ["downloads"])
    pins = [torch, *(lowest_pins() if name == "lowest" else ())]
    (work / "pins.txt").write_text("\n".join(pins), encoding="utf-8")
    extras = ENVIRONMENTS[name]
    try:
        run(*UV, "venv", "--clear", "--python", sys.executable, venv)
        target = f"spacy-fnet[{','.join(extras)}] @ {wheel.as_uri()}"
        run(*UV, "pip", "install", "--python", python, "-c", "pins.txt", target, cwd=work)
        english = distribution("en_core_web_sm")
        for folder in (english.name, f"{english.name}-{english.version}.dist-info"):
            copytree(str(english.locate_file(folder)), packages / folder)
        run(
            *(python, ROOT / "scripts" / "use_install.py", ROOT / "README.md", *extras),
            cwd=work,
            PYTHONPYCACHEPREFIX=str(scratch / "bytecode"),
            OMP_NUM_THREADS="1",
            HF_HUB_OFFLINE="1",
        )
    except ChildProcessError as error:
        print(f"{error}\nThe install `{name}` FAILED.", flush=True)
        return False
    print(f"The install `{name}` works ({time.perf_counter() - start:.0f} s).", flush=True)
    return True


def main(names: list[str]) -> None:
    if not ENVIRONMENTS.keys() >= set(names):
        sys.exit(f"Error: the environments are {', '.join(ENVIRONMENTS)}.")
    with TemporaryDirectory() as folder, ThreadPoolExecutor(AT_ONCE) as threads:
        scratch = Path(folder)
        # By way of a source distribution, so that no stale build folder supplies a missing file.
        run(*UV, "build", "--python", sys.executable, "--out-dir", scratch)
        [wheel] = scratch.glob("*.whl")
        job = partial(check, wheel=wheel, torch=torch_pin(), scratch=scratch)
        results = list(threads.map(job, names or ENVIRONMENTS))
    sys.exit(not all(results))


if __name__ == "__main__":
    main(sys.argv[1:])
