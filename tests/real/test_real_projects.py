"""From a list of pins to importing them, with one command and the real index.

Each list is reduced from the public project that it is named for.
"""

import pytest
from support import packages

pytestmark = pytest.mark.long

# PyPI's own builds of every age have kernels for this card, so no maker's index is needed.
CARD = {"STANDIN_CARDS": "NVIDIA GeForce RTX 2080 Ti:7.5", "STANDIN_DRIVER": "580.95"}
ON_LINUX = {
    "first-order-model": ("torch==1.0.0 scikit-image==0.14.0 numpy==1.15.0", "torch skimage"),
    "Wav2Lip": ("torch==1.1.0 librosa==0.7.0 numba==0.48", "torch librosa"),
    "Informer2020": ("torch==1.8.0 pandas==0.25.1 scikit_learn==0.21.3", "torch pandas sklearn"),
    "score_sde_pytorch": (
        "tensorflow==2.4.0 tensorflow-gan==2.0.0 tensorflow_io torch>=1.7.0",
        "torch tensorflow_gan tensorflow_io",
    ),
    "musika": ("tensorflow==2.10.0 librosa==0.8.1 gradio==3.3.1", "tensorflow librosa gradio"),
    "LLaVA": ("torch==2.1.2 transformers==4.37.2 accelerate==0.21.0 peft", "peft transformers"),
    "Spark-TTS": ("torch==2.5.1 torchaudio==2.5.1 einx==0.3.0 numpy==2.2.3", "torchaudio einx"),
    "donut": (
        "torch==1.12.1 pytorch-lightning==1.7.7 omegaconf==2.0.6",
        "pytorch_lightning omegaconf",
    ),
    "whisper-ctranslate2": ("faster-whisper ctranslate2 tqdm", "faster_whisper"),
}
UNDER_WINE = {
    "musika": ("tensorflow==2.10.0 numpy==1.20.3 scipy==1.7.1", "tensorflow scipy.signal"),
    "HivisionIDPhotos": ("onnxruntime>=1.15.0 numpy<=1.26.4 requests", "onnxruntime requests"),
}


def install_and_import(system, modules):
    system.use_real_index()
    system.variables |= CARD
    # One cache, or each project would keep gigabytes of its own.
    system.variables["UV_CACHE_DIR"] = system.native(packages.CACHE / f"uv-{system.name}")
    plan = system.install().ok().json
    print(plan["python"], plan["as_of"], plan["frameworks"])
    assert plan["frameworks"]
    env = system.work / ".venv"
    for module in modules.split():
        system.python(env, f"import {module}").ok()
    system.cudaup("doctor").ok()
    assert not system.install().ok().json["changed"]


@pytest.fixture
def linux(linux):
    for minor in range(6, 15):
        linux.put_on_path(linux.base_python(f"3.{minor}"), f"python3.{minor}")
    return linux


@pytest.fixture
def windows(windows):
    windows.suit_micromamba()
    for minor in (8, 9, 10):
        windows.add_library_folder(windows.base_python(f"3.{minor}").parent)
    return windows


@pytest.mark.parametrize("pins, modules", ON_LINUX.values(), ids=ON_LINUX)
def test_on_linux(linux, pins, modules):
    (linux.work / "requirements.txt").write_text(pins.replace(" ", "\n"))
    install_and_import(linux, modules)


@pytest.mark.parametrize("pins, modules", UNDER_WINE.values(), ids=UNDER_WINE)
def test_under_wine(windows, pins, modules):
    (windows.work / "requirements.txt").write_text(pins.replace(" ", "\n"))
    # Python 3.12 calls functions that Wine 8 lacks.
    (windows.work / ".python-version").write_text("3.9")
    install_and_import(windows, modules)
