"""Programs that some tests need and pip does not install."""

import os
import shutil
import subprocess

import pytest


def program(name):
    """Its path. Without it the test is skipped, but in CI a missing program is a fault."""
    if path := shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin"])):
        return path
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return give_up(f"{name} is not installed")


def output(*command, **options):
    """What a command prints. It must succeed."""
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout
