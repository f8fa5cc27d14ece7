"""A wheel built from the checkout runs from another folder, with nothing configured."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_the_corpus_on_its_own_services_and_leaves_nothing_running(tmp_path):
    source, home = tmp_path / "source", tmp_path / "home"
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "build", "training", "month", "*.egg-info"),
    )
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", source], check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as files:
        assert {name.split("/")[0].split("-")[0] for name in files.namelist()} == {"creditqc"}
        left_out = {
            f"creditqc/{file.relative_to(source).as_posix().removeprefix('creditqc/')}"
            for folder in ("creditqc", "flows", "sql", "corpus")
            for file in (source / folder).rglob("*")
            if file.is_file() and file.suffix != ".pyc" and "realistic" not in file.parts
        } - set(files.namelist())
        assert not left_out

    # The wheel alone in a new environment. It borrows the libraries, but not the editable install.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "elsewhere"], check=True)
    python = tmp_path / "elsewhere" / "bin" / "python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", wheel]
    subprocess.run(install, check=True)
    [site] = (tmp_path / "elsewhere").glob("lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source)

    def creditqc(*arguments):
        environment = os.environ | {"CREDITQC_HOME": str(home)}
        command = [python.with_name("creditqc"), *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    done = creditqc("run")
    assert "memos in   62" in done.stdout and "Traceback" not in done.stderr
    assert str(site) in creditqc("sql", "select source from memo_status").stdout
    folders = (process.info["cwd"] or "" for process in psutil.process_iter(["cwd"]))
    assert not any(folder.startswith(str(home)) for folder in folders)
