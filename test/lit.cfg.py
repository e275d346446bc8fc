import os
import shlex
import shutil
import subprocess
from pathlib import Path

import lit.formats

source = Path(__file__).parent
build = Path(config.build_root)

config.name = "atomicx"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".py", ".test"]
config.excludes = ["harness", "Inputs", "lit.cfg.py"]
config.test_source_root = str(source)
config.test_exec_root = str(build / "test")

vulkan, opencl = (source.parent / ".drivers" / name for name in ["vulkan", "opencl"])
folders = [
    build / "bin",
    Path(config.python).parent,
    config.llvm_tools,
    vulkan / "bin",
    os.environ["PATH"],
]
path = os.pathsep.join(map(str, folders))
packages = [source, source.parent, build / "python_packages"]
config.environment |= {"PATH": path, "PYTHONPATH": os.pathsep.join(map(str, packages))}
config.environment["ATOMICX_FULL_TESTS"] = os.environ.get("ATOMICX_FULL_TESTS", "")
# NumPy would start a spinning thread for each core, which no test uses.
config.environment["OPENBLAS_NUM_THREADS"] = "1"
# A scatter's idle threads would spin too, beside the other tests.
config.environment["OMP_WAIT_POLICY"] = "passive"
config.substitutions += [
    ("%{harness}", f"%python -m harness --program={config.conformance_runner}"),
    ("%python", shlex.quote(config.python)),
    ("%{llvm-tools}", shlex.quote(config.llvm_tools)),
    ("%build", shlex.quote(str(build))),
    ("%root", shlex.quote(str(source.parent))),
    ("%mlir-includes", shlex.join(f"-I{folder}" for folder in config.mlir_includes)),
    ("%with-mock-gpu", f"env LD_LIBRARY_PATH={shlex.quote(str(build / 'test/mock'))}"),
]


def require(feature, present, command):
    if present:
        config.available_features.add(feature)
        return
    report = lit_config.fatal if os.environ.get("CI") else lit_config.note
    report(f"tests that need {feature} are unsupported; {command}, or run scripts/test")


require("ptxas", shutil.which("ptxas", path=path), "pip install nvidia-cuda-nvcc")
require("nvdisasm", shutil.which("nvdisasm", path=path), "pip install nvidia-cuda-nvdisasm")
require("clang", shutil.which("clang", path=path), "apt install clang-22")
require("llvm-14", shutil.which("llvm-as-14"), "apt install llvm-14")
require("python-package", packages[-1].exists(), "configure with -DATOMICX_ENABLE_PYTHON=ON")
require("tidy-scope", (build / "lib/TidyScope.so").exists(), "run scripts/lint")
cross = shutil.which("qemu-aarch64") and Path("/usr/aarch64-linux-gnu/lib/libc.a").exists()
require("qemu", cross, "apt install qemu-user libc6-dev-arm64-cross libgcc-12-dev-arm64-cross")
imports = subprocess.run([config.python, "-c", "import ml_dtypes, numpy"], capture_output=True)
require("numpy", imports.returncode == 0, "pip install numpy ml_dtypes")

# Debian's builds of these three are too old.
CONDA = "install micromamba and run scripts/setup --tests"
require("spirv-val", (vulkan / "bin/spirv-val").exists(), CONDA)
for feature, variable, place in [
    ("lavapipe", "VK_ICD_FILENAMES", next(vulkan.glob("share/vulkan/icd.d/lvp_*"), None)),
    ("pocl", "OCL_ICD_VENDORS", next(opencl.glob("etc/OpenCL/vendors"), None)),
]:
    require(feature, place, CONDA)
    config.environment[variable] = str(place)
config.environment["XDG_CACHE_HOME"] = str(build / "test/cache")
# The packaged LLVM does not undo what its headers poison, and the drivers leak.
config.environment["ASAN_OPTIONS"] = "allow_user_poisoning=0:detect_leaks=0"
