#include "environment/conda_python.h"

#include "base/lists.h"
#include "base/messages.h"
#include "base/parallel.h"
#include "environment/package_tool.h"
#include "environment/tool.h"
#include "net/download.h"
#include "net/failures.h"
#include "os/paths.h"
#include "os/record.h"
#include "sources/conda_settings.h"
#include "sources/mirrors.h"
#include "store/bundle.h"
#include "store/recorded_files.h"
#include "survey/library_entry.h"
#include "survey/python.h"

namespace cudaup::environment {

namespace {

// The order to install in.
constexpr const char* package_list = "packages.txt";

// With what it needs beside it.
os::Paths micromamba_files(sources::CondaChannel& channel, Os os) {
    os::Paths files{channel.stored_file("micromamba", program_file("micromamba", os))};
    // It needs a recent Visual C++ runtime, which a new Windows does not have.
    if (os == Os::windows)
        append(files,
               os::list_folder(channel.stored_file("vc14_runtime", "msvcp140.dll").parent_path()));
    return files;
}

// On Windows, micromamba finds no package if its cache's path is not ASCII, as with a Chinese user
// name.
store::Scratch mamba_folder(const store::Home& home) {
    const auto shared = os::search_path("ProgramData");
    return !shared.empty() && !is_ascii(home.root.string()) ? store::Scratch(shared[0])
                                                            : store::Scratch(home);
}

os::Outcome create(const fs::path& program, const fs::path& prefix, const fs::path& root,
                   const Strings& arguments, net::Progress& progress) {
    return run_tool({.program = program,
                     .arguments = Strings{"create", "--yes", "--no-rc", "--prefix", prefix.string(),
                                          "--override-channels"} +
                                  arguments,
                     .variables = {{"MAMBA_ROOT_PREFIX", root.string()},
                                   {"CONDA_PKGS_DIRS", (root / "pkgs").string()},
                                   {"CONDA_CHANNELS", ""},
                                   {"CONDA_REGISTER_ENVS", "false"},
                                   {"MAMBA_REGISTER_ENVS", "false"},
                                   // Each venv gets the pip that is bundled with Python.
                                   {"MAMBA_ADD_PIP_AS_PYTHON_DEPENDENCY", "false"},
                                   {"CONDA_OVERRIDE_GLIBC", "2.28"}},
                     .watch = [&](const std::string& line) { progress.log(line); }});
}

// From 3.13 there is also a free-threaded build, for which few packages have wheels.
std::string python_spec(const Version& version) {
    return "python=" + version.str() +
           (version >= Version(3, 13) ? std::format(".*=*_cp3{}", version[1]) : "");
}

Json solve(const fs::path& solver, const std::string& mirror, const std::string& spec,
           const store::Home& home, net::Progress& progress) {
    const auto scratch = mamba_folder(home);
    const auto platform = sources::conda_platform(home.origins.os);
    const Strings folders{platform, "noarch"};
    for_each_in_parallel(folders.size(), [&](std::size_t index) {
        sources::copy_conda_index(mirror, folders[index],
                                  scratch.folder / "channel" / folders[index] / "repodata.json",
                                  home, progress);
    });
    const auto outcome = create(solver, scratch.folder / "unused", scratch.folder / "root",
                                {"--dry-run", "--json", "--platform", platform, "--channel",
                                 (scratch.folder / "channel").string(), spec},
                                progress);
    auto packages = json_at(parse_json(outcome.out), "/actions/LINK");
    const auto is_plain = [](const Json& package) {
        return is_plain_file_name(text_at(package, "/fn")) && !text_at(package, "/sha256").empty();
    };
    if (packages.empty() || !std::ranges::all_of(packages, is_plain))
        throw Failure({Code::download_failed, tr("the answer is not a conda index")});
    return packages;
}

void download_packages(const Json& packages, const std::string& mirror, const fs::path& folder,
                       const store::Home& home, net::Progress& progress) {
    Strings names;
    for (const auto& package : packages) names.push_back(text_at(package, "/fn"));
    constexpr std::size_t at_once = 4;
    for_each_in_parallel(
        names.size(),
        [&](std::size_t index) {
            const auto& package = packages[index];
            const auto path = home.claim_download(names[index]);
            net::download(
                {{address_below(mirror, text_at(package, "/subdir") + "/" + names[index])},
                 {text_at(package, "/sha256")},
                 package.value("size", std::uint64_t{}),
                 sources::conda_route(mirror)},
                path, progress);
            os::remove_file(folder / names[index]);
            os::link_or_copy(path, folder / names[index]);
        },
        at_once);
    os::write_file(folder / package_list, join(names, "\n"));
}

void collect_packages(const fs::path& folder, const std::string& spec, const store::Home& home,
                      net::Progress& progress) {
    sources::CondaChannel channel(home, progress);
    os::make_folders(folder);
    for (const auto& file : micromamba_files(channel, home.origins.os))
        os::link_or_copy(file, folder / file.filename());

    auto solver = folder / program_file("micromamba", os::host());
    if (home.origins.os != os::host()) {
        auto here = home;
        here.origins.os = os::host();
        solver = os::find_program("micromamba").value_or("");
        if (solver.empty())
            solver = sources::CondaChannel(here, progress)
                         .stored_file("micromamba", program_file("micromamba", os::host()));
    }
    std::vector<Finding> tries;
    for (const auto& mirror : channel.mirrors()) {
        try {
            return download_packages(solve(solver, mirror, spec, home, progress), mirror, folder,
                                     home, progress);
        } catch (const Failure& failure) {
            tries.push_back(failure.finding);
        }
    }
    throw Failure(net::all_failed(tr("{0} could not be had from conda-forge", spec), tries));
}

// `packages` is a folder that collect_packages() filled.
void install_into(fs::path prefix, const fs::path& packages, const fs::path& root,
                  net::Progress& progress) {
    // The usual folder may still hold files of the user's.
    const auto usual = prefix;
    for (int number = 2; os::is_present(prefix) && !os::is_present(mark_of_unfinished(prefix));
         ++number)
        prefix = std::format("{}-{}", usual.string(), number);
    os::write_file(mark_of_unfinished(prefix), "");
    os::remove_tree(prefix);
    const auto program = packages / program_file("micromamba", os::host());
    os::make_executable(program);
    Strings arguments{"--offline", "--no-pyc"};
    for (const auto& name : split(os::read_file(packages / package_list).value_or(""), "\n"))
        arguments.push_back((packages / name).string());
    create(program, prefix, root, arguments, progress);
    os::let_everyone_read(prefix);
    os::write_record(prefix / survey::entry_record, survey::entry_format,
                     {{"made", store::files_in_tree(prefix)}});
    os::remove_file(mark_of_unfinished(prefix));
}

}  // namespace

void collect_conda_python(const fs::path& folder, const Version& version, const store::Home& home,
                          net::Progress& progress) {
    collect_packages(folder, python_spec(version), home, progress);
}

fs::path fetch_compiler(const Version& version, const store::Home& home, net::Progress& progress) {
    const auto name = "gxx-" + version.str();
    const auto stored = [&] {
        for (const auto& prefix : os::list_folder(home.pythons())) {
            if (prefix.filename().string().starts_with(name) &&
                os::is_file(prefix / survey::entry_record))
                return prefix / "bin" / "g++";
        }
        return fs::path();
    };
    if (!stored().empty()) return stored();
    progress.say(tr("Fetching {0}", "g++ " + version.str()));
    const store::Scratch scratch(home);
    collect_packages(scratch.folder / "packages", "gxx=" + version.str(), home, progress);
    install_into(home.pythons() / name, scratch.folder / "packages", scratch.folder / "root",
                 progress);
    return stored();
}

std::optional<fs::path> stored_python(const Version& version, const store::Home& home) {
    for (const auto& prefix : os::list_folder(home.pythons())) {
        if (Version::leading(prefix.filename().string()) == version &&
            os::is_file(prefix / survey::entry_record) && survey::interpreter_in(prefix))
            return survey::interpreter_in(prefix);
    }
    return std::nullopt;
}

fs::path mark_of_unfinished(fs::path prefix) { return prefix += ".cudaup-unfinished"; }

fs::path fetch_python(const Version& version, const store::Home& home, net::Progress& progress) {
    // Resolving may need a Python before the home is locked.
    const auto lock = home.lock(home.pythons(), progress);
    if (const auto stored = stored_python(version, home)) return *stored;
    // Copies, since a bundle may be read-only or on a drive that runs no programs.
    const auto scratch = mamba_folder(home);
    const auto packages = scratch.folder / "packages";
    if (home.origins.bundle.empty()) {
        progress.say(tr("Getting Python {0} from conda-forge", version.str()));
        collect_conda_python(packages, version, home, progress);
    } else {
        const auto files = os::list_folder(store::Bundle{home.origins.bundle}.python_folder());
        if (files.empty())
            throw Failure(
                {Code::python_missing,
                 tr("The bundle lacks Python {0}, so each machine needs its own", version.str())});
        os::make_folders(packages);
        for (const auto& file : files) os::copy_file(file, packages / file.filename());
    }

    install_into(home.pythons() / version.str(), packages, scratch.folder / "root", progress);
    return stored_python(version, home).value_or(home.pythons() / version.str());
}

Strings files_of_python(const fs::path& prefix) {
    const auto path = prefix / survey::entry_record;
    const auto record = os::read_record(path, survey::entry_format);
    if (record.is_null()) return {};
    if (record["format"] == 1) return store::files_older_than(path, prefix);
    return texts_in(json_at(record, "/made")) + Strings{survey::entry_record};
}

}  // namespace cudaup::environment
