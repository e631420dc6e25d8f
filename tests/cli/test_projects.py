"""Whole projects, with the real uv and an index of stand-ins."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest
import tomllib
from support import by_hand
from support.dated_index import BUILD_SYSTEM, DatedIndex, source_files
from support.systems import contents


@pytest.fixture
def index(linux, server):
    linux.put_on_path(linux.base_python("3.10"), "python3.10")
    # The index is in pip's settings alone.
    linux.put_uv_on_path()
    made = DatedIndex(linux, server)
    made.release("six", "1.0", "2015-01-01")
    made.release("setuptools", "60.0", "2019-01-01")
    made.release("peft", "0.4.0", "2022-09-01")
    made.release("peft", "0.9.0", "2024-02-28")
    return made


def project(linux, *lines, name="requirements.txt"):
    (linux.work / name).write_text("\n".join(lines) + "\n")


def resolve(linux, *arguments):
    return linux.cudaup("plan", "--resolve", "--json", *arguments)


def versions(result):
    return {each["name"]: each["version"] for each in result.ok().json["resolved"]}


def summaries(result, code):
    return [each["summary"] for each in result.json["findings"] if each["code"] == code]


def test_a_project_is_one_change_of_its_own_time(linux, index, server):
    project(linux, "tensorflow==2.10.1", "peft")
    before = contents(linux.work)
    planned = resolve(linux)
    installed = linux.install().ok()
    assert installed.json["as_of"].startswith("2022-11")
    assert versions(installed) == versions(planned)
    env = linux.work / ".venv"
    assert linux.gpu_count(env) == 1
    assert linux.python(env, "import peft; print(peft.version)").out == "0.4.0\n"

    server.requests.clear()
    assert (linux.install().ok().json["changed"], server.requests) == (False, [])
    linux.cudaup("undo", "--yes").ok()
    assert contents(linux.work) == before


@pytest.mark.parametrize(
    "date, peft", [("now", "0.9.0"), ("2024-03", "0.9.0"), ("2023/6/30", "0.4.0")]
)
def test_as_of_overrides_the_date(linux, index, date, peft):
    project(linux, "tensorflow==2.10.1", "peft")
    assert versions(resolve(linux, "--as-of", date))["peft"] == peft


def test_a_date_that_is_none_is_a_usage_error(linux):
    for date in ("yesterday", "2023-02-30", "30-06-2023"):
        assert linux.cudaup("plan", "torch", "--as-of", date).status == 2


def test_the_date_moves_only_for_a_package_that_needs_it(linux, index):
    index.release("latecomer", "1.0", "2023-09-01")
    index.release("latecomer", "2.0", "2026-01-01")
    index.release("newcomer", "1.0", "2026-01-01")
    project(linux, "tensorflow==2.10.1", "peft", "latecomer", "newcomer")
    result = linux.install()
    found = [versions(result)[name] for name in ("peft", "latecomer", "newcomer")]
    assert (result.json["as_of"][:7], found) == ("2022-11", ["0.4.0", "1.0", "1.0"])
    assert "latecomer, newcomer" in " ".join(result.json["reasons"])
    assert resolve(linux, "--as-of", "2022", "--env", "other").errors == ["requirements-conflict"]


def test_the_date_moves_later_until_everything_resolves(linux, index):
    names = [f"late{number}" for number in range(9)]
    for name in names:
        index.release(name, "1.0", "2023-09-01")
    project(linux, "tensorflow==2.10.1", *names)
    assert "2023-09-01" < resolve(linux).ok().json["as_of"] < "2025"


def test_an_index_without_dates_gives_today_and_says_so(linux, index):
    index.drop_dates()
    project(linux, "tensorflow==2.10.1", "peft")
    result = resolve(linux)
    assert (versions(result)["peft"], result.json["as_of"]) == ("0.9.0", None)
    assert "no dates" in summaries(result, "requirement-changed")[0]
    assert "--as-of" not in " ".join(result.json["reasons"])


def test_the_python_is_one_for_which_the_pins_have_wheels(linux, index):
    index.release("pandas", "0.25.1", "2019-08-22")
    index.only_for("pandas", "0.25.1", "cp37-cp37m")
    index.source("pandas", "0.25.1", "2019-08-22", {})
    project(linux, "tensorflow==2.10.1", "pandas==0.25.1")
    result = resolve(linux).ok()
    assert result.json["python"] == "3.7"
    assert not any(each["from_source"] for each in result.json["resolved"])


def test_another_pin_limits_an_open_framework(linux, index):
    index.release("keras", "2.11.0", "2022-11-14")
    index.wheel("tensorflow", "2.11.0", index.tensorflow_files("2.11.0"), ["keras==2.11.0"])
    project(linux, "tensorflow", "keras==2.10.0")
    assert resolve(linux, "--as-of", "now").ok().json["framework"]["version"] == "2.10.1"


def test_any_package_brings_its_framework_for_the_gpu(linux, index):
    index.release("detector", "8.0", "2024-01-01", ["tensorflow>=2"])
    offline = linux.cudaup("plan", "detector", "--json").ok().json
    assert offline["frameworks"] == [] and "Not looked at" in offline["reasons"][-1]
    assert linux.install("detector").ok().json["framework"]["version"] == "2.10.1"
    env = linux.work / ".venv"
    assert linux.gpu_count(env) == 1

    added = linux.install("peft").ok().json
    assert added["framework"]["installed"] and linux.gpu_count(env) == 1
    assert linux.python(env, "import peft, detector").status == 0


def test_a_mistyped_framework_gets_a_suggestion(linux, index):
    result = linux.install("tensorflwo")
    assert result.status == 1 and "tensorflow" in result.json["findings"][0]["fix"]
    assert not (linux.work / ".venv").exists()


def test_a_clash_names_its_lines_and_changes_nothing(linux, index):
    index.release("trainer", "1.0", "2022-01-01", ["peft<0.5"])
    project(linux, "tensorflow==2.10.1", "trainer==1.0", "six", "peft==0.9.0")
    before = contents(linux.work)
    result = linux.install()
    assert result.errors == ["requirements-conflict"] and contents(linux.work) == before
    lines = [each for each in result.json["findings"][0]["evidence"] if "requirements.txt:" in each]
    assert [each.split()[-1] for each in lines] == ["trainer==1.0", "peft==0.9.0"]
    assert result.json["findings"][0]["fix"].startswith("cudaup install peft==0.4.0 -r")


def test_a_pin_that_cannot_run_gives_way_only_when_asked(linux, index):
    index.wheel("tensorflow", "2.4.4", index.tensorflow_files("2.4.4"), ["peft>=0.9", "six"])
    index.release("keras", "2.4.3", "2020-06-24")
    project(linux, "tensorflow_gpu==2.2.0", "peft==0.4.0", "six==1.0")
    refused = linux.install("--gpu", "3060")
    assert refused.errors == ["gpu-too-new"] and not (linux.work / ".venv").exists()
    command = refused.json["findings"][0]["fix"].split("    ")[0].split()
    assert command == ["cudaup", "install", "tensorflow==2.4.4", "-r", "requirements.txt"]

    result = resolve(linux, *command[2:], "--gpu", "3060")
    assert versions(result)["tensorflow"] == "2.4.4"
    given_way = " ".join(summaries(result, "requirement-changed"))
    assert "peft==0.4.0 gives way to peft==0.9.0" in given_way and "six" not in given_way


def test_a_projects_code_runs_only_after_the_question(linux, index):
    mark = linux.folder / "ran"
    by_hand.write_files(linux.work / "tool", source_files("tool", mark, ["peft"]))
    project(linux, "tensorflow==2.10.1", "./tool")
    assert "running its code" in resolve(linux).ok().json["reasons"][-1]
    steps = linux.cudaup("install", "--dry-run", "--json").ok().json["steps"]
    assert any("runs its own code" in step for step in steps) and not mark.exists()
    linux.install().ok()
    linux.python(linux.work / ".venv", "import tool, peft").ok()
    assert not linux.install().ok().json["changed"]


def test_frameworks_only_leaves_the_rest(linux, index):
    project(linux, "tensorflow==2.10.1", "peft")
    linux.install("--frameworks-only").ok()
    env = linux.work / ".venv"
    assert linux.gpu_count(env) == 1 and linux.python(env, "import peft").status == 1


def test_uv_sync_keeps_the_gpu_build(linux, index, server):
    index.torch("2.1.0", None, "2023-10-04")
    index.torch("2.1.0+cu118", "11.8", "2023-10-04", index="torch/cu118")
    head = '[project]\nname = "paper"\nversion = "1"\nrequires-python = "==3.10.*"'
    project(
        linux, head, 'dependencies = ["torch==2.1.0"]  # mine', "[tool.uv]", name="pyproject.toml"
    )
    before = contents(linux.work)
    result = linux.install("--gpu", "3060", "--driver", "520.61").ok()
    assert any("pyproject.toml" in step for step in result.json["steps"])
    file = linux.work / "pyproject.toml"
    settings = tomllib.loads(file.read_text())["tool"]["uv"]
    assert (
        settings["sources"] == {"torch": {"index": "torch-cu118"}} and "# mine" in file.read_text()
    )
    (makers,) = settings["index"]
    assert makers["explicit"] and makers["url"] == "https://download.pytorch.org/whl/cu118"
    assert not linux.install("--gpu", "3060", "--driver", "520.61").ok().json["changed"]

    edited = file.read_text()
    copy = linux.folder / "clone"
    local = edited.replace("https://download.pytorch.org/whl", f"{server.url}/torch")
    by_hand.write_files(copy, {"pyproject.toml": local})
    linux.run(linux.uv(), "sync", "--project", copy, UV_DEFAULT_INDEX=f"{server.url}/simple").ok()
    assert list(linux.site_packages(copy / ".venv").glob("torch-2.1.0+cu118.dist-info"))
    linux.cudaup("undo", "--yes").ok()
    assert contents(linux.work) == before


def test_poetry_gets_the_lines_printed(linux, index):
    index.torch("2.1.0+cu118", "11.8", "2023-10-04", index="torch/cu118")
    lines = ['[tool.poetry]\nname = "paper"\npackage-mode = false', "[tool.poetry.dependencies]"]
    project(linux, *lines, 'python = "~3.10"', 'torch = "2.1.0"', name="pyproject.toml")
    described = ["--gpu", "3060", "--driver", "520.61"]
    out = linux.cudaup("install", "--yes", "--no-verify", *described).ok().out
    assert "poetry add --source torch-cu118 torch==2.1.0" in out


def test_an_exported_lock_gives_a_colleague_the_same(linux, index):
    linux.install("tensorflow==2.10", "peft==0.4.0").ok()
    for pip in linux.site_packages(linux.work / ".venv").glob("*.dist-info"):
        name, version = pip.stem.split("-")
        if name in ("pip", "setuptools"):
            index.release(name, version, "2022-01-01")
    linux.cudaup("export").ok()
    lock = tomllib.loads((linux.work / "pylock.toml").read_text())
    assert all(each["wheels"][0]["hashes"]["sha256"] for each in lock["packages"])
    linux.cudaup("export").ok()

    linux.install("-r", "pylock.toml", "--env", "theirs").ok()
    mine, theirs = (linux.work / name for name in (".venv", "theirs"))
    listed = [
        sorted(p.name for p in linux.site_packages(env).glob("*-info")) for env in (mine, theirs)
    ]
    assert listed[0] == listed[1] and linux.gpu_count(theirs) == 1
    linux.uv_pip(linux.bare_venv("by uv"), "install", "-r", "pylock.toml")
    assert linux.install("-r", "pylock.toml", "--env", "old", "--gpu", "2.1").errors == [
        "gpu-too-old"
    ]

    (linux.work / "pylock.toml").write_text("# by hand")
    assert linux.cudaup("export").status == 1


def test_a_login_node_prepares_for_a_saved_machine(linux, index):
    linux.cudaup("doctor", "--gpu", "A100", "--driver", "470.82", "--report", "node.json")
    result = linux.install("tensorflow==2.10", "--machine", "node.json", STANDIN_CARDS="none").ok()
    assert result.json["machine"]["driver"] == "470.82"
    assert linux.gpu_count(linux.work / ".venv") == 1


def test_students_draw_on_an_administrators_store(linux, index, server):
    linux.install("tensorflow==2.10").ok()
    shared, before = linux.home, contents(linux.home)
    server.requests.clear()
    own = {"CUDAUP_HOME": str(linux.folder / "student"), "CUDAUP_SHARED_HOME": str(shared)}
    linux.install("tensorflow==2.10", "--env", "mine", **own).ok()
    assert not [name for name, _ in server.requests if "cudnn" in name or "cublas" in name]
    assert linux.gpu_count(linux.work / "mine") == 1 and contents(shared) == before


def test_the_project_itself_is_installed_if_it_is_a_package(linux, index):
    by_hand.write_files(linux.work, source_files("paper", linux.folder / "ran"))
    table = '[project]\nname = "paper"\nversion = "1.0"\ndependencies = ["tensorflow==2.10.1"]'
    project(linux, BUILD_SYSTEM, table, name="pyproject.toml")
    linux.install().ok()
    assert list(linux.site_packages(linux.work / ".venv").glob("paper-1.0.dist-info"))
    assert not linux.install().ok().json["changed"]


def test_a_projects_hashes_are_checked(linux, index):
    project(linux, f"peft==0.4.0 --hash=sha256:{'0' * 64}")
    assert linux.install().errors == ["checksum-mismatch"]
    wheel = (index.root / "peft-0.4.0-py3-none-any.whl").read_bytes()
    project(linux, f"peft==0.4.0 --hash=sha256:{hashlib.sha256(wheel).hexdigest()}")
    linux.install().ok()


def test_a_dependency_without_a_wheel_moves_the_python(linux, index):
    index.release("tokenizer", "1.0", "2024-01-01")
    index.only_for("tokenizer", "1.0", "cp39-cp39")
    index.source("tokenizer", "1.0", "2024-01-01", {})
    index.release("trainer", "1.0", "2024-01-01", ["tokenizer"])
    assert resolve(linux, "trainer").ok().json["python"] == "3.9"


def test_pdms_lock_holds_the_versions(linux, index):
    table = '[project]\nname = "paper"\nversion = "1"\ndependencies = ["peft"]'
    project(linux, table, name="pyproject.toml")
    project(linux, '[[package]]\nname = "peft"\nversion = "0.4.0"', name="pdm.lock")
    assert versions(resolve(linux))["peft"] == "0.4.0"


def test_jax_gets_its_plugin_from_the_users_index_only_when_it_is_wanted(linux, index):
    for name in ("jax", "jaxlib", "jax-cuda12-plugin", "jax-cuda12-pjrt"):
        index.release(name, "0.4.38", "2024-12-17")
    result = resolve(linux, "jax==0.4.38")
    assert "jax-cuda12-plugin" in versions(result) and result.json["findings"] == []
    index.release("converter", "1.0", "2024-12-17", ["jax"])
    beside = versions(resolve(linux, "tensorflow==2.10", "converter"))
    assert "jax" in beside and "jax-cuda12-plugin" not in beside


def test_an_old_project_gets_a_setuptools_with_pkg_resources(linux, index):
    index.release("setuptools", "84.0", "2026-10-01")
    index.release("hub", "1.0", "2022-01-01", ["setuptools"])
    for other in ("hub", "peft"):
        project(linux, "tensorflow==2.10.1", other)
        assert versions(resolve(linux))["setuptools"] == "60.0"


@pytest.mark.parametrize(
    "failure",
    [
        "No module named 'pkg_resources'",
        "No module named 'distutils.msvccompiler'",
        "use_2to3 is invalid",
    ],
)
def test_a_build_that_misses_an_older_setuptools_gets_it(linux, index, failure):
    index.wheel("setuptools", "57.0", {"old_parts.py": ""}, date="2021-05-01")
    index.wheel("setuptools", "60.1", {"old_parts.py": ""}, date="2022-01-01")
    index.release("setuptools", "84.0", "2026-10-01")
    check = f'import importlib.util; assert importlib.util.find_spec("old_parts"), "{failure}"'
    files = source_files("clip", linux.folder / "ran", first=check)
    files["pyproject.toml"] = BUILD_SYSTEM.replace("[]", '["setuptools"]')
    by_hand.write_files(linux.work / "clip", files)
    project(linux, "./clip")
    linux.install("--python-version", "3.10").ok()
    linux.python(linux.work / ".venv", "import clip").ok()


def test_a_framework_that_only_a_build_names_is_planned_for(linux, index):
    mark = linux.folder / "ran"
    requires = ["tensorflow==2.10.1", "peft", "absent; extra == 'docs'"]
    by_hand.write_files(linux.work / "tool", source_files("tool", mark, requires))
    project(linux, "./tool")
    assert linux.cudaup("install").status == 2 and not mark.exists()
    result = linux.install().ok()
    assert (result.json["framework"]["version"], versions(result)["peft"]) == ("2.10.1", "0.4.0")
    linux.python(linux.work / ".venv", "import tool").ok()
    assert linux.gpu_count(linux.work / ".venv") == 1
    assert not linux.cudaup("install", "--json", "--no-verify").ok().json["changed"]


def test_a_follower_of_tensorflow_stays_with_its_series(linux, index):
    index.release("tensorflow-probability", "0.18.0", "2022-09-12")
    index.release("tensorflow-probability", "0.19.0", "2022-12-06")
    project(linux, "tensorflow==2.10.1", "tensorflow-probability", "peft==0.9.0")
    assert versions(resolve(linux))["tensorflow-probability"] == "0.18.0"


def test_what_a_pin_depends_on_stays_when_the_framework_moves_the_date(linux, index):
    index.release("wire", "3.0", "2019-06-01")
    index.release("wire", "4.0", "2022-05-01")
    index.release("board", "1.9", "2019-10-01", ["wire"])
    project(linux, "tensorflow_gpu==1.15.0", "board==1.9", "peft")
    found = versions(resolve(linux, "tensorflow==2.10.1", "-r", "requirements.txt"))
    assert (found["wire"], found["peft"]) == ("3.0", "0.4.0")


def test_open_packages_stay_too_and_the_install_is_as_planned(linux, index):
    index.release("gym", "0.15", "2019-06-01")
    index.release("gym", "0.26", "2022-09-06")
    project(linux, "tensorflow_gpu==1.15.0", "gym")
    linux.install("tensorflow==2.10.1", "-r", "requirements.txt", "--python-version", "3.10").ok()
    assert linux.python(linux.work / ".venv", "import gym; print(gym.version)").out == "0.15\n"


def test_a_project_without_pins_is_of_the_time_of_its_code(linux, index):
    def commit(date, name):
        (linux.work / name).write_text(f"# {date}\ntensorflow\npeft>=0.1\n")
        linux.run("git", "add", name).ok()
        words = ["-c", "user.name=a", "-c", "user.email=a", "commit", "-m", "a"]
        linux.run("git", *words, GIT_COMMITTER_DATE=f"{date}T12:00:00Z").ok()

    project(linux, "tensorflow", "peft>=0.1")
    assert versions(resolve(linux))["peft"] == "0.9.0"
    linux.put_on_path(Path(shutil.which("git")))
    linux.run("git", "init").ok()
    commit("2023-01-01", "requirements.txt")
    for date in ("2023-01-02", "2023-01-03", "2023-01-15", "2023-12-01"):
        commit(date, "train.py")
    commit("2025-01-01", "README.md")
    commit("2026-12-01", "train.py")
    result = resolve(linux)
    assert (result.json["as_of"], versions(result)["peft"]) == ("2023-01-15", "0.4.0")


def test_an_unpacked_archive_is_of_the_time_of_its_files(linux, index):
    project(linux, "tensorflow", "peft")
    project(linux, "pass", name="train.py")
    os.utime(linux.work / "train.py", (1673784000, 1673784000))
    assert resolve(linux).ok().json["as_of"] == "2023-01-15"


def test_a_lock_takes_no_date_and_holds_a_package_that_it_has_twice(linux, index):
    index.release("peft", "0.3.0", "2022-01-01")
    index.release("late", "1.0", "2025-01-01")
    lines = ['tensorflow = "2.10.1"', 'peft = "*"', 'late = "*"']
    project(linux, "[tool.poetry.dependencies]", *lines, name="pyproject.toml")
    locked = [("tensorflow", "2.10.1"), ("peft", "0.3.0"), ("peft", "0.4.0"), ("late", "1.0")]
    entries = [f'[[package]]\nname = "{name}"\nversion = "{version}"' for name, version in locked]
    project(linux, *entries, name="poetry.lock")
    result = resolve(linux)
    assert (result.json["as_of"], versions(result)["peft"]) == (None, "0.4.0")


def test_a_wheel_with_requirements_in_an_old_spelling_is_installed(linux, index):
    index.release("omegaconf", "2.0.6", "2021-01-19", ["peft (>=0.1.*)"])
    index.release("hydra", "1.0.7", "2021-07-01", ["omegaconf<2.1"])
    project(linux, "tensorflow==2.10.1", "hydra")
    linux.install().ok()
    linux.python(linux.work / ".venv", "import omegaconf, peft").ok()
    assert not linux.install().ok().json["changed"]


def test_a_limit_that_a_package_does_not_state_is_kept_to(linux, index):
    index.release("diffusers", "0.20.0", "2023-08-17", ["huggingface-hub"])
    index.release("huggingface-hub", "0.25.2", "2024-10-09")
    index.release("huggingface-hub", "0.26.0", "2024-10-18")
    result = resolve(linux, "diffusers==0.20.0")
    assert versions(result)["huggingface-hub"] == "0.25.2"
    pinned = resolve(linux, "diffusers==0.20.0", "huggingface-hub==0.26.0")
    assert versions(pinned)["huggingface-hub"] == "0.26.0"
    assert "known to fail" in summaries(pinned, "package-conflict")[0]


def test_old_code_keeps_the_numpy_that_it_was_written_for(linux, index):
    index.release("numpy", "1.24.0", "2019-02-01")
    project(linux, "tensorflow==2.10.1", "peft")
    assert versions(resolve(linux))["numpy"] == "1.23.5"
    assert versions(resolve(linux, "--as-of", "2024"))["numpy"] == "1.24.0"


def test_packages_that_write_one_folder_are_of_one_version(linux, index):
    for version, date in ("4.3.0.36", "2020-07-01"), ("4.6.0.66", "2022-06-01"):
        index.release("opencv-python", version, date)
        index.release("opencv-contrib-python", version, date)
    project(linux, "tensorflow==2.10.1", "opencv-contrib-python==4.3.0.36", "opencv-python")
    assert versions(resolve(linux))["opencv-python"] == "4.3.0.36"


def test_tensorflow_1_on_windows_is_sent_to_wsl_first(linux):
    project(linux, "tensorflow-gpu==1.14.0")
    (finding,) = linux.cudaup("plan", "--os", "windows", "--gpu", "3060", "--json").json["findings"]
    assert finding["fix"].startswith("Run wsl") and "tensorflow==2.4.4 -r" in finding["fix"]
    assert "written for version 1" in " ".join(finding["evidence"])


def test_the_framework_of_the_code_gets_the_gpu_though_the_list_names_another(linux):
    project(linux, "tensorflow==1.15.2")
    project(linux, "import torch", name="model.py")
    result = linux.cudaup("plan", "--os", "windows", "--gpu", "3060", "--json").ok()
    assert [each["name"] for each in result.json["frameworks"]] == ["torch"]


@pytest.fixture
def codec(linux, index):
    """Its first release fails to build, and its next two have wheels."""
    files = source_files("codec", linux.folder / "ran", first="raise SystemExit(1)")
    for version, date in ("2.0", "2024-01-01"), ("3.0", "2025-01-01"):
        index.release("codec", version, date)
        index.only_for("codec", version, "py3-none")
    return lambda states_metadata: index.source(
        "codec", "1.0", "2021-01-01", files, states_metadata
    )


@pytest.mark.parametrize("states_metadata", [True, False])
def test_an_open_package_moves_on_to_its_first_wheel_alone(linux, codec, states_metadata):
    codec(states_metadata)
    project(linux, "tensorflow==2.10.1", "codec", "peft")
    found = versions(linux.install())
    assert (found["codec"], found["peft"]) == ("2.0", "0.4.0")


@pytest.mark.parametrize("states_metadata", [True, False])
def test_a_pin_that_would_be_compiled_gets_a_command_that_avoids_it(linux, codec, states_metadata):
    codec(states_metadata)
    project(linux, "tensorflow==2.10.1", "codec==1.0")
    (finding,) = [
        each for each in resolve(linux).json["findings"] if each["code"] == "build-failed"
    ]
    assert "codec==1.0" in finding["summary"]
    assert "cudaup install codec==2.0 -r requirements.txt" in finding["fix"]


def test_a_release_that_fails_to_build_is_passed_over(linux, index):
    index.release("gym", "0.18", "2021-05-01")
    files = source_files("gym", linux.folder / "ran", first="raise SystemExit(1)")
    index.source("gym", "0.21", "2021-10-01", files, states_metadata=False)
    project(linux, "tensorflow==2.10.1", "gym", "peft")
    found = versions(resolve(linux))
    assert (found["gym"], found["peft"]) == ("0.18", "0.4.0")


def test_a_source_with_requirements_in_an_old_spelling_is_a_clash(linux, index):
    files = source_files("frames", linux.folder / "ran", ["peft (>=0.1.*)"])
    index.source("frames", "1.0", "2019-03-01", files, states_metadata=False)
    result = resolve(linux, "frames==1.0", "--python-version", "3.10")
    assert result.errors in (["requirements-conflict"], ["build-failed"])


def test_a_makers_wheel_that_is_out_of_reach_is_no_clash(linux, index):
    project(linux, "torch==1.7.1", "torchvision==0.8.2", "six")
    result = resolve(linux, "--os", "windows", "--gpu", "3060")
    assert versions(result)["torchvision"] == "0.8.2"
    assert any("makers' server" in each["summary"] for each in result.json["findings"])


def test_a_conda_pin_that_is_dropped_is_named(linux):
    project(linux, "dependencies: [pytorch=2.0.1, rdkit=2022.03.2]", name="environment.yml")
    assert "dropped" in summaries(linux.cudaup("plan", "--json"), "requirement-changed")[0]


def test_what_the_code_imports_is_added(linux, index):
    index.torch("2.0.1", "11.7", "2023-05-08")
    index.release("torchvision", "0.15.2", "2023-05-08")
    files = {
        "model/net.py": "import torch.nn as nn\r\nfrom torchvision import ops\r\n",
        "train.py": "def listen():\n    import torchaudio\n",
        "other/requirements.txt": "",
        "other/main.py": "import tensorflow",
    }
    by_hand.write_files(linux.work, files)
    project(linux, "peft")
    found = versions(resolve(linux, "--as-of", "2023-06", "--gpu", "3060"))
    assert {"torch", "torchvision"} <= set(found) and not {"torchaudio", "tensorflow"} & set(found)


def test_the_framework_that_the_code_uses_is_not_left_on_the_cpu(linux):
    project(linux, "jax", "tensorflow")
    words = ["plan", "--os", "windows", "--gpu", "3060", "--json"]
    assert linux.cudaup(*words).ok().json["framework"]["name"] == "tensorflow"
    project(linux, "import jax", name="train.py")
    assert "WSL2" in linux.cudaup(*words).json["findings"][0]["fix"]


def test_a_pin_that_needs_a_newer_driver_has_two_ways_out(linux):
    project(linux, "onnxruntime-gpu==1.32.0")
    result = linux.cudaup("plan", "--gpu", "3060", "--driver", "560.94", "--json")
    fix = result.json["findings"][0]["fix"]
    assert result.errors == ["driver-too-old"]
    assert fix.startswith("Update the NVIDIA driver") and "install onnxruntime-gpu==1.26" in fix
