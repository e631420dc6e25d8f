#include "survey/survey.h"

#include <future>
#include <set>

#include "base/messages.h"
#include "base/parallel.h"
#include "os/files.h"
#include "os/paths.h"
#include "os/system.h"
#include "survey/all_pythons.h"
#include "survey/gpus.h"
#include "survey/import_orders.h"
#include "survey/interpreters.h"
#include "survey/jupyter_servers.h"
#include "survey/libraries.h"
#include "survey/machine_file.h"
#include "survey/python.h"
#include "survey/toolkits.h"
#include "survey/typed.h"

namespace cudaup::survey {
namespace {

// `saved` are those of a saved survey, which stands for this machine.
Gpus described_gpus(const Description& description, Os os, const std::optional<Gpus>& saved) {
    Gpus gpus;
    if (description.gpus.empty()) {
        gpus = saved ? *saved : detect_gpus();
    } else if (saved) {
        gpus.driver = saved->driver;
        gpus.driver_basis = saved->driver_basis;
    }
    for (const auto& name : description.gpus) gpus.cards.push_back(catalog::card_named(name));
    if (!description.driver.empty()) {
        gpus.driver = parse_driver(description.driver);
        gpus.driver_basis = Gpus::DriverBasis::exact;
        if (!gpus.cards.empty()) gpus.problem.reset();
    } else if (!gpus.driver.known()) {
        gpus.driver_basis = Gpus::DriverBasis::assumed;
        for (const auto& card : gpus.cards) {
            const auto assumed = catalog::assumed_driver(card, os);
            if (!gpus.driver.known() || assumed < gpus.driver) gpus.driver = assumed;
        }
    }
    return gpus;
}

std::optional<Machine> saved_machine(const Description& description) {
    if (description.machine_file.empty()) return std::nullopt;
    return read_machine_file(typed_path(description.machine_file));
}

fs::path named_python(const std::string& typed) {
    const auto path = typed_path(typed);
    if (const auto inside = interpreter_in(os::full_path(path))) return *inside;
    if (!path.has_parent_path()) {
        if (const auto program = os::find_program(path.string())) return *program;
    } else if (os::is_present(path) && !os::is_folder(path)) {
        return os::full_path(path);
    }
    throw Failure(
        {Code::python_missing,
         tr("There is no Python at {0}", path.string()),
         {},
         Version::parse(path.string())
             ? tr("To choose a version, use --python-version {0}", path.string())
             : tr("Name a working one with --python PATH, or a new environment with --env DIR")});
}

// Anaconda activates its base in every terminal, so that says nothing about where a project
// belongs.
bool is_conda_base(const fs::path& prefix) {
    return os::is_folder(prefix / "conda-meta") &&
           (os::variable("CONDA_DEFAULT_ENV") == "base" || os::is_folder(prefix / "condabin"));
}

fs::path target_environment(const Description& description) {
    if (!description.env.empty()) return os::full_path(typed_path(description.env));
    for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        const fs::path active = os::variable(name);
        if (os::is_absolute(active) && interpreter_in(active) && !is_conda_base(active))
            return os::full_path(active);
    }
    return os::full_path(".venv");
}

// In a notebook's cell, the variables tell of the server's environment and not of the kernel's.
std::optional<fs::path> chosen_python(const Description& description) {
    if (!description.python.empty()) return named_python(description.python);
    return description.env.empty() ? python_of_notebook() : std::nullopt;
}

Os described_os(const Description& description, const std::optional<Machine>& saved) {
    if (!description.os.empty()) return os_named(description.os);
    return saved ? saved->os : os::host();
}

Machine machine_with_system(const Description& description) {
    auto machine = bare_machine(description);
    machine.system = {
        .libraries = libraries_on_machine(),
        .path_of_new_terminals = os::split_search_path(os::library_path_of_new_terminals()),
        .compiler = active_compiler(),
        // NOLINTNEXTLINE(readability-redundant-casting): GCC's gives an int.
        .has_avx = static_cast<bool>(__builtin_cpu_supports("avx")),
        .memory_left_to_commit = os::memory_left_to_commit()};
    return machine;
}

void look_closer(std::optional<Python>& python) {
    if (!python) return;
    examine_imports(*python);
    compare_with_servers(*python);
}

std::optional<Python> python_if_it_runs(const fs::path& executable) try {
    return inspect_python(executable);
} catch (const Failure&) {
    return std::nullopt;
}

Machine with_python(Machine machine, std::optional<Python> python) {
    if (python) machine.python_version = python->version.series();
    machine.python = std::move(python);
    return machine;
}

Survey find_python(const Description& description) {
    Survey survey;
    Machine& machine = survey.machine;
    machine.python_version = parse_python(description.python_version);
    const bool python_named = !description.python.empty() || !description.env.empty();
    if (described_os(description, saved_machine(description)) != os::host() && !python_named)
        return survey;

    const auto environment = target_environment(description);
    auto executable = chosen_python(description);
    if (!executable) executable = interpreter_in(environment);
    if (executable) {
        auto python = inspect_python(*executable);
        if (!machine.python_version.known() || machine.python_version == python.version.series()) {
            machine.python_version = python.version.series();
            machine.python = std::move(python);
            return survey;
        }
        if (python_named) {
            throw UsageError(
                {Code::usage,
                 tr("{0} is Python {1}, not {2}", executable->string(), python.version.str(),
                    machine.python_version.str()),
                 {},
                 tr("Leave out --python-version, or name a new folder with --env DIR")});
        }
    }
    survey.new_environment = executable ? os::full_path(".venv") : environment;
    machine.interpreters = find_interpreters();
    return survey;
}

}  // namespace

fs::path target_location(const Description& description) {
    const auto python = chosen_python(description);
    return python ? *python : target_environment(description);
}

Machine bare_machine(const Description& description) {
    Machine machine;
    const auto saved = saved_machine(description);
    machine.os = described_os(description, saved);
    machine.gpus =
        described_gpus(description, machine.os, saved ? std::optional(saved->gpus) : std::nullopt);
    machine.python_version = parse_python(description.python_version);
    if (saved && saved->os == machine.os) {
        machine.wsl = saved->wsl;
        machine.glibc = saved->glibc;
    } else if (!saved && machine.os == os::host()) {
        machine.wsl = os::is_wsl();
        machine.glibc = os::glibc_version();
    }
    return machine;
}

std::optional<Python> target_python(const Description& description) {
    auto python = find_python(description).machine.python;
    if (!python && !description.env.empty()) named_python(description.env);
    for (const auto& executable : python ? os::Paths{} : default_pythons()) {
        if (!python) python = python_if_it_runs(executable);
    }
    return python;
}

Survey survey_target(const Description& description) {
    // The driver and the Python answer side by side.
    auto bare = std::async(std::launch::async, bare_machine, description);
    Survey survey = find_python(description);
    auto found = std::exchange(survey.machine, bare.get());
    survey.machine.python = std::move(found.python);
    survey.machine.python_version = found.python_version;
    survey.machine.interpreters = std::move(found.interpreters);
    return survey;
}

std::vector<Machine> examine_each(const Description& description,
                                  const std::vector<fs::path>& pythons) {
    auto common = std::async(std::launch::async, machine_with_system, description);
    std::vector<std::optional<Python>> inspected(pythons.size());
    for_each_in_parallel(pythons.size(), [&](std::size_t index) {
        inspected[index] = python_if_it_runs(pythons[index]);
        look_closer(inspected[index]);
    });
    const auto machine = common.get();
    std::vector<Machine> machines;
    std::set<fs::path> seen;
    for (auto& python : inspected) {
        if (python && seen.insert(python->site_packages).second)
            machines.push_back(with_python(machine, std::move(python)));
    }
    return machines;
}

Machine examine(const Description& description) {
    auto common = std::async(std::launch::async, machine_with_system, description);
    auto python = target_python(description);
    look_closer(python);
    return with_python(common.get(), std::move(python));
}

}  // namespace cudaup::survey
