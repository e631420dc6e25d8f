"""Real packages, fetched by their own clients and kept under build/ between runs."""

import contextlib
import fcntl
import functools
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / "build" / "test-cache"
UV = Path(sys.executable).with_name("uv")


@contextlib.contextmanager
def cache_lock(name):
    """Two test processes share the cache."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def missing(reason):
    """CI must not stay green because it lacks a tool."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@cache_lock("mamba")
def micromamba(*arguments):
    if not shutil.which("micromamba"):
        missing("micromamba is not on PATH")
    command = ["micromamba", *map(str, arguments), "--yes", "--json", "--override-channels"]
    variables = {**os.environ, "MAMBA_ROOT_PREFIX": str(CACHE / "mamba")}
    # Or it would write pip into the records that are served as the channel's own.
    variables["MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY"] = "false"
    done = subprocess.run([*command, "-c", "conda-forge"], env=variables, capture_output=True)
    assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
    return json.loads(done.stdout)


@functools.cache
@cache_lock("python")
def linux_python(version):
    if not shutil.which("micromamba"):
        variables = {**os.environ, "UV_PYTHON_INSTALL_DIR": str(CACHE / "uv-pythons")}
        subprocess.run([UV, "python", "install", "--no-bin", version], env=variables, check=True)
        return next((CACHE / "uv-pythons").glob(f"cpython-{version}.*/bin/python"))
    prefix = CACHE / f"linux-python-{version}"
    if not (prefix / "bin" / "pip").exists():
        micromamba("create", "-p", prefix, f"python={version}", "pip")
    return prefix / "bin" / "python"


@functools.cache
@cache_lock("python")
def windows_python(version):
    prefix = CACHE / f"windows-python-{version}"
    if not (prefix / "Lib" / "site-packages" / "pip").exists():
        micromamba("create", "-p", prefix, "--platform", "win-64", f"python={version}", "pip")
        # On Linux, micromamba puts pure-Python packages where Linux would have them.
        for folder in prefix.glob("lib/python*/site-packages"):
            shutil.copytree(folder, prefix / "Lib" / "site-packages", dirs_exist_ok=True)
        shutil.rmtree(prefix / "lib")
    return prefix / "python.exe"


def serve_conda_packages(channel, platform, specs, dependencies=False):
    """Adds real conda-forge archives to a channel folder, with their real index records."""
    options = ["--download-only", "--platform", platform, *([] if dependencies else ["--no-deps"])]
    solved = micromamba("create", "-p", CACHE / "unused", *options, *specs)
    for subdir in (platform, "noarch"):
        index_file = channel / subdir / "repodata.json"
        index_file.parent.mkdir(parents=True, exist_ok=True)
        index = {"packages": {}, "packages.conda": {}}
        if index_file.exists():
            index |= json.loads(index_file.read_text())
        for record in solved["actions"]["LINK"]:
            if record["subdir"] != subdir:
                continue
            name = record["fn"]
            archives = (CACHE / "mamba" / "pkgs").glob(f"*/*/*/{subdir}/{name}")
            (channel / subdir / name).unlink(missing_ok=True)
            (channel / subdir / name).symlink_to(next(archives, CACHE / "mamba" / "pkgs" / name))
            keys = ("name", "version", "build", "build_number", "depends", "sha256", "size")
            section = "packages.conda" if name.endswith(".conda") else "packages"
            index[section][name] = {key: record[key] for key in keys} | {"subdir": subdir}
            if subdir == "noarch":
                index[section][name]["noarch"] = record.get("noarch") or "generic"
        index_file.write_text(json.dumps(index))


def windows_wheels(python_version, requirements):
    folder = CACHE / "windows-wheels"
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder]
    command += ["--platform", "win_amd64", "--python-version", python_version]
    subprocess.run([*command, "--only-binary", ":all:", *requirements], check=True)
    return sorted(folder.glob("*.whl"))


@functools.cache
@cache_lock("uv")
def uv_wheel(system):
    """The release that cudaup fetches for itself."""
    rows = [line.split("\t") for line in (ROOT / "data" / "tools.tsv").read_text().splitlines()]
    version = next(row[2] for row in rows if row[:2] == ["uv", system])
    folder = CACHE / f"{system}-uv-{version}"
    if not list(folder.glob("*.whl")):
        platform = "win_amd64" if system == "windows" else "manylinux2014_x86_64"
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder]
        command += ["--platform", platform, "--only-binary", ":all:", f"uv=={version}"]
        subprocess.run(command, check=True)
    return next(folder.glob("*.whl"))


@functools.cache
def windows_uv():
    wheel = uv_wheel("windows")
    program = wheel.with_name("uv.exe")
    with cache_lock("uv"), zipfile.ZipFile(wheel) as archive:
        if not program.exists():
            name = next(name for name in archive.namelist() if name.endswith("/uv.exe"))
            program.write_bytes(archive.read(name))
    return program


@functools.cache
def unpacked_wheels(*requirements):
    folder = CACHE / "wheels" / "+".join(requirements)[:200]
    subprocess.run(
        [UV, "pip", "install", "-q", "--no-deps", "--target", folder, *requirements], check=True
    )
    return folder


@cache_lock("prefix")
def conda_prefix(*specs):
    prefix = CACHE / "conda" / "-".join(specs).replace("=", "")
    if not prefix.exists():
        micromamba("create", "-p", prefix, *specs)
    return prefix


def python_tool(requirement):
    """Gives the folder of its programs."""
    folder = CACHE / "tools" / requirement
    subprocess.run([UV, "venv", "-q", "--allow-existing", "-p", sys.executable, folder], check=True)
    subprocess.run([UV, "pip", "install", "-q", "-p", folder, requirement], check=True)
    return folder / "bin"


def powershell(script):
    prefix = conda_prefix("powershell")
    variables = {
        "DOTNET_ROOT": f"{prefix}/lib/dotnet",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }
    variables |= {
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "LANG": "C.UTF-8",
    }
    command = [prefix / "bin" / "pwsh", "-NoProfile", "-Command", script]
    done = subprocess.run(
        command,
        env=os.environ | variables | {"PATH": f"{prefix}/bin:/usr/bin:/bin"},
        capture_output=True,
        text=True,
    )
    assert not done.stderr
    return done.stdout.splitlines()
