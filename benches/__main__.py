"""`python3 -m benches FOLDER`: installs the peers if they are missing, and runs the benchmark."""

import importlib.util
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
REQUIREMENTS = HERE / "requirements.txt"


def python_with_peers() -> Path:
    environment = HERE.parent / "target" / "bench-venv"
    python = environment / "bin" / "python"
    if not python.exists():
        venv.create(environment, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", REQUIREMENTS], check=True)
    return python


if all(importlib.util.find_spec(package) for package in REQUIREMENTS.read_text().split()):
    from benches.main import main

    main()
else:
    sys.exit(subprocess.run([python_with_peers(), "-m", "benches", *sys.argv[1:]]).returncode)
