"""Wheels that carry the executable. As pip's build backend, it builds one for this machine."""

import base64
import hashlib
import re
import subprocess
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"cudaup VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text("utf-8"))[0]

METADATA = f"""\
Metadata-Version: 2.1
Name: cudaup
Version: {VERSION}
Summary: Gets an NVIDIA card working for a Python project
License: MIT
Requires-Python: >=3.6
Description-Content-Type: text/markdown

"""

# Each library that is linked in, with the Debian package whose copyright file covers it.
LIBRARIES = {
    "CLI11": "libcli11-dev",
    "nlohmann/json": "nlohmann-json3-dev",
    "toml++": "libtomlplusplus-dev",
    "libarchive": "libarchive-dev",
    "bzip2": "libbz2-dev",
    "xz": "liblzma-dev",
    "zstd": "libzstd-dev",
    "zlib": "zlib1g-dev",
    "libdeflate": "libdeflate-dev",
    "PCRE2": "libpcre2-dev",
    "OpenSSL (Linux)": "libssl-dev",
    "Nettle (Linux)": "nettle-dev",
    "GCC's runtime": "libgcc-s1",
    "MinGW-w64's runtime (Windows)": "mingw-w64-common",
}

# Those that scripts/build-libraries builds, with the licence in their sources.
BUILT = {"curl": "curl/tree/COPYING", "yaml-cpp": "yaml-cpp/tree/LICENSE"}


def licences() -> "dict[str, bytes]":
    files = {
        name: Path("/usr/share/doc", package, "copyright") for name, package in LIBRARIES.items()
    }
    files.update({name: ROOT / "build/libraries/sources" / path for name, path in BUILT.items()})
    for name in ("Apache-2.0", "GPL-3", "LGPL-3"):
        files[name] = Path("/usr/share/common-licenses", name)
    texts = [
        f"\n===== {name} =====\n\n".encode() + path.read_bytes()
        for name, path in files.items()
        if path.exists()
    ]
    return {"LICENSE": (ROOT / "LICENSE").read_bytes(), "THIRD-PARTY.txt": b"".join(texts)}


def write_zip(path: Path, files: "dict[str, bytes]") -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (
                0o100755 if name.endswith(("cudaup", ".exe")) else 0o100644
            ) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def write_wheel(folder: Path, name: str, program: bytes, platform: str) -> str:
    info = f"cudaup-{VERSION}.dist-info"
    files = {
        f"cudaup-{VERSION}.data/scripts/{name}": program,
        "cudaup/__init__.py": b"",
        "cudaup/__main__.py": (ROOT / "packaging/wheel_main.py").read_bytes(),
        f"{info}/METADATA": METADATA.encode() + (ROOT / "README.md").read_bytes(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: cudaup\nRoot-Is-Purelib: false\nTag: py3-none-{platform}\n".encode(),
    }
    files.update({f"{info}/{each}": text for each, text in licences().items()})
    record = ""
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        record += f"{path},sha256={digest},{len(content)}\n"
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    wheel = folder / f"cudaup-{VERSION}-py3-none-{platform}.whl"
    write_zip(wheel, files)
    return wheel.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    subprocess.run([str(ROOT / "dev"), "build"], check=True)
    return write_wheel(
        Path(wheel_directory), "cudaup", (ROOT / "build/linux/cudaup").read_bytes(), "linux_x86_64"
    )
