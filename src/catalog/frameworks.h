#pragma once

#include <map>

#include "base/requirement.h"

namespace cudaup {

// What does not fit a column. A row of data/frameworks.tsv asks for one by name.
#define CUDAUP_QUIRKS(X)                                                                         \
    X(avx)                /* its wheels use AVX instructions */                                  \
    X(breaking_major)     /* version 2 cannot run most code written for version 1 */             \
    X(builds_extensions)  /* users compile against it with nvcc */                               \
    X(checks_msvc)        /* it opens the Visual C++ runtime by name as it is imported */        \
    X(cuda_path)          /* it finds CUDA's headers through CUDA_PATH */                        \
    X(exact_cudnn_minor)  /* it takes only the cuDNN minor that it was built with */             \
    X(finds_wheels)       /* it looks in NVIDIA's wheels before it asks the loader */            \
    X(keras_uses_xla)     /* ordinary training compiles with XLA */                              \
    X(loader_workers)     /* its data loaders start processes that each load it */               \
    X(needs_kernels)      /* a build of it without GPU code fails beside a GPU host */           \
    X(new_msvc)           /* it crashes with a Visual C++ runtime older than 14.40 */            \
    X(no_source)          /* without a wheel it is not built */                                  \
    X(often_on_cpu)       /* beside another framework, it is often meant to stay on the CPU */   \
    X(one_nvrtc)          /* it takes the newest NVRTC in the process, of whichever major */     \
    X(pathfinder)         /* on Windows it has cuda.pathfinder find NVIDIA's libraries */        \
    X(preloads_wheels)    /* on Linux its import loads the libraries of all NVIDIA's wheels */   \
    X(same_cuda_major)    /* its import refuses a host of another CUDA major */                  \
    X(same_cuda_minor)    /* its import refuses a host of another CUDA minor too */              \
    X(searches_cuda_path) /* on Windows it looks for DLLs in CUDA_PATH */                        \
    X(stray_cudnn)        /* on Windows it loads a lone cuDNN front library of its own */        \
    X(torch_loader)       /* it preloads its libraries as PyTorch does */                        \
    X(unstable_api)       /* the packages built on it break with a later release of it */        \
    X(unversioned_names)  /* on Linux it opens libcudnn.so, and not libcudnn.so.8 */             \
    X(wrapper_package)    /* on Windows its package may be an empty one that requires another */ \
    X(xla)                /* it needs to be told where ptxas and libdevice are */                \
    X(xla_finds_prefix)   /* it also looks for those in /opt/cuda and conda's prefix */          \
    X(xla_finds_wheel)    /* it also looks for those in NVIDIA's wheel */

#define CUDAUP_ENUMERATOR(name) name,
enum class Quirk : std::uint8_t { CUDAUP_QUIRKS(CUDAUP_ENUMERATOR) };

// A row of data/frameworks.tsv, which explains the fields.
struct Framework {
    std::string name;
    std::string title;
    std::string host;
    Strings typed;
    Strings packages;
    Strings cpu_packages;
    Strings version_files;
    Strings import_files;
    Strings gpu_files;
    Strings kernel_files;
    Strings components;
    Strings brings;
    std::string index;
    Strings followers;
    std::map<std::string, std::string> variables;
    std::map<Quirk, Requirement> quirks;

    // With no version, whether any release has it.
    [[nodiscard]] bool has(Quirk quirk, const Version& version = {}) const;
    [[nodiscard]] bool is_extension() const { return !host.empty(); }
    [[nodiscard]] bool is_cpu_package(std::string_view package) const;
    // The one definition of a framework's package names: those that write its folder.
    [[nodiscard]] bool is_written_by(std::string_view package) const;
};

// A row of data/indexes.tsv.
struct MakersIndex {
    std::string name;
    std::string title;
    std::string address;
    std::string folder;
    bool is_flat = false;
    std::string variable;
};

namespace catalog {

// The extensions come last.
const std::vector<Framework>& frameworks();
// Each is null if there is none.
const Framework* framework_named(std::string_view name);
const Framework* framework_of_package(std::string_view package);

const std::vector<MakersIndex>& makers_indexes();

}  // namespace catalog

}  // namespace cudaup
