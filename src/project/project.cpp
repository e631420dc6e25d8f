#include "project/project.h"

#include "base/messages.h"
#include "os/files.h"
#include "os/paths.h"
#include "project/conda_environment.h"
#include "project/locks.h"
#include "project/old_forms.h"
#include "project/pipfile.h"
#include "project/pyproject.h"
#include "project/pythons.h"
#include "project/requirements_file.h"
#include "project/setuptools.h"

namespace cudaup::project {
namespace {

bool is_pylock(const std::string& name) { return matches_any({"pylock*.toml"}, name); }

Declared read_with_lock(Reading& reading, const fs::path& file, const Selection& selection) {
    auto declared = read_pyproject(reading, file, true);
    const auto folder = file.parent_path();
    if (os::is_file(folder / "uv.lock")) {
        read_uv_lock(reading, folder / "uv.lock");
    } else if (os::is_file(folder / "poetry.lock")) {
        read_poetry_lock(reading, folder / "poetry.lock");
    } else if (os::is_file(folder / "pdm.lock")) {
        read_pdm_lock(reading, folder / "pdm.lock");
    } else if (os::is_file(folder / "pylock.toml")) {
        lock_listed(reading, read_pylock(reading, folder / "pylock.toml", selection), {});
    }
    return declared;
}

// Nothing for the formats that have no extras or groups.
std::optional<Declared> read_declared(Reading& reading, const fs::path& file,
                                      const Selection& selection) {
    const auto name = lower(file.filename().string());
    const auto folder = file.parent_path();
    // These two locks do not say all that the pyproject.toml beside them does.
    if (is_one_of(name, {"uv.lock", "poetry.lock"}) && os::is_file(folder / "pyproject.toml"))
        return read_with_lock(reading, folder / "pyproject.toml", selection);
    if (name == "uv.lock") return read_uv_lock(reading, file);
    if (name == "poetry.lock") return read_poetry_lock(reading, file);
    if (name == "pipfile.lock") return read_pipfile_lock(reading, file);
    if (is_pylock(name)) return read_pylock(reading, file, selection);
    if (name.ends_with(".toml")) return read_with_lock(reading, file, selection);
    if (is_one_of(name, {"setup.py", "setup.cfg"})) {
        auto declared = read_setuptools(reading, folder, file);
        // A bare setup() leaves the requirements to pyproject.toml.
        const bool is_bare = declared.is_complete && declared.required.empty() &&
                             os::is_file(folder / "pyproject.toml");
        return is_bare ? read_with_lock(reading, folder / "pyproject.toml", selection) : declared;
    }
    if (name != "pipfile") return std::nullopt;
    auto declared = read_pipfile(reading, file);
    if (os::is_file(folder / "Pipfile.lock"))
        lock_listed(reading, read_pipfile_lock(reading, folder / "Pipfile.lock"), selection);
    return declared;
}

Declared read_package(Reading& reading, const fs::path& folder, bool is_the_project) {
    return os::is_file(folder / "pyproject.toml")
               ? read_pyproject(reading, folder / "pyproject.toml", is_the_project)
               : read_setuptools(reading, folder);
}

void read_main_file(Reading& reading, const fs::path& file, const Selection& selection) {
    if (const auto declared = read_declared(reading, file, selection))
        return take_project(reading, *declared, selection);
    if (is_one_of(lower(file.extension().string()), {".yml", ".yaml"})) {
        read_conda_environment(reading, file);
    } else {
        read_requirements_file(reading, file);
    }
    if (selection.extras.empty() && selection.groups.empty()) return;
    // Extras and groups then mean those of the package beside it.
    const auto folder = file.parent_path();
    const bool has_package = os::is_file(folder / "pyproject.toml") || has_setuptools_files(folder);
    take_project(reading, has_package ? read_package(reading, folder, true) : Declared{file},
                 selection);
}

void read_neighbours_pythons(Reading& reading, const fs::path& file) {
    const auto folder = file.parent_path();
    if (os::is_file(folder / ".python-version"))
        read_python_version(reading, folder / ".python-version");
    for (const auto* name : {"environment.yml", "environment.yaml"}) {
        const bool is_open = reading.project.pythons.size() != 1 &&
                             !is_one_of(file.extension().string(), {".yml", ".yaml"});
        if (is_open && os::is_file(folder / name)) read_conda_python(reading, folder / name);
    }
}

// Each limit on a GPU package is tried against every build of it.
void require_few_limits(const Project& project) {
    std::map<const Framework*, std::size_t> counts;
    for (const auto* lines : {&project.lines, &project.constraints, &project.overrides}) {
        for (const auto& line : *lines) {
            const auto* framework =
                line.requirement ? gpu_package(line.requirement->name) : nullptr;
            if (framework == nullptr) continue;
            counts[framework] +=
                std::max<std::size_t>(line.requirement.value().specifiers.size(), 1);
            if (counts[framework] > most_limits)
                throw Failure(
                    {Code::file_error, tr("{0} has more than {1} different limits on {2}",
                                          project.file.string(), most_limits, framework->title)});
        }
    }
}

}  // namespace

fs::path Project::folder() const {
    const auto own = os::full_path(file).parent_path();
    return own.filename() == "requirements" ? own.parent_path() : own;
}

Project read_project(const fs::path& file, const Selection& selection, Os os) {
    Reading reading(file, os);
    const auto full = os::full_path(file);
    // This says what is wrong with a file that cannot be read.
    if (!os::is_file(full)) reading.text_of(file);
    read_main_file(reading, full, selection);
    // The list grows as packages name further folders.
    for (std::size_t i = 0; i < reading.local_packages.size();
         ++i) {  // NOLINT(modernize-loop-convert)
        const auto package = reading.local_packages[i];
        take_local_package(reading, read_package(reading, package.folder, false), package);
    }
    read_neighbours_pythons(reading, full);
    require_few_limits(reading.project);
    remove_frozen_parts(reading);
    drop_outdated_locks(reading);
    return std::move(reading).finished();
}

}  // namespace cudaup::project
