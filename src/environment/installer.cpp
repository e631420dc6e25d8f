#include "environment/installer.h"

#include "base/lists.h"
#include "base/messages.h"
#include "base/secrets.h"
#include "environment/tool.h"
#include "net/failures.h"
#include "os/paths.h"
#include "survey/packages.h"

namespace cudaup::environment {

namespace {

fs::path staged_site_packages(const fs::path& stage) {
    if (os::host() == Os::windows) return stage / "Lib" / "site-packages";
    for (const auto& folder : os::list_folder(stage / "lib")) {
        if (os::is_folder(folder / "site-packages")) return folder / "site-packages";
    }
    return {};
}

// The address of a file among cudaup's downloads would only mislead `pip freeze`, and one with a
// token would leak it.
void drop_origin(const Package& package) {
    auto lines = split(os::read_file(package.metadata / "RECORD").value_or(""), "\n");
    std::erase_if(lines, [](const std::string& line) {
        return contains(line, ".dist-info/direct_url.json,");
    });
    os::remove_file(package.metadata / "direct_url.json");
    // It may be a link into uv's cache.
    os::remove_file(package.metadata / "RECORD");
    os::write_file(package.metadata / "RECORD", join(lines, "\n") + "\n");
}

void move_in(const PackageTool& tool, const PackageOrder& order, const fs::path& stage,
             journal::Change& change, const CondaConsent& consent) {
    const auto& python = tool.python();
    const auto root = root_of_packages(python);
    os::remove_file(stage / ".lock");
    if (os::info_of(stage / "lib64").kind == os::FileKind::link) os::remove_file(stage / "lib64");
    const auto site = stage / python.site_packages.lexically_relative(root);
    if (const auto made = staged_site_packages(stage);
        os::is_folder(made) && !os::is_folder(site)) {
        os::make_folders(site.parent_path());
        os::move(made, site);
    }

    auto names = order.removed;
    for (const auto& package : survey::packages_in(site)) {
        names.push_back(package.name);
        const auto is_its_wheel = [&](const fs::path& wheel) {
            return sources::WheelName::parse(wheel.filename().string()).value().package ==
                   package.name;
        };
        const auto origin = text_at(
            parse_json(os::read_file(package.metadata / "direct_url.json").value_or("")), "/url");
        if (std::ranges::any_of(order.wheels, is_its_wheel) ||
            (origin.starts_with("http") && may_hold_token(origin)))
            drop_origin(package);
    }
    std::vector<journal::Outgoing> outgoing;
    Strings from_conda;
    for (const auto& package : survey::packages_in(python.site_packages)) {
        if (!has(names, package.name)) continue;
        if (survey::is_from_conda(package, python.prefix)) from_conda.push_back(package.name);
        outgoing.push_back({package.metadata, package.name});
        for (const auto& entry : os::list_tree(package.metadata))
            outgoing.push_back({package.metadata / entry.path, package.name});
        for (auto& file : survey::files_of(package))
            outgoing.push_back({std::move(file), package.name});
    }
    if (!from_conda.empty()) consent(from_conda);
    change.add_files(root, stage, outgoing, &python);
}

fs::path new_stage(const PackageTool& tool, journal::Change& change) {
    change.mark(tool.python().site_packages);
    const auto root = root_of_packages(tool.python());
    auto stage = change.new_stage(root);
    // Red Hat's Python puts compiled packages below lib64, which in a venv is a link to lib.
    if (os::info_of(root / "lib64").kind == os::FileKind::link) {
        os::make_folders(stage / "lib");
        os::make_symlink("lib", stage / "lib64");
    }
    return stage;
}

// As with uv, Python compiles the few files that it imports, where pip would compile them all.
Strings pip_install_into(const fs::path& stage) {
    return {"install", "--prefix", stage.string(), "--no-compile"};
}

void install_with_pip(const PackageTool& tool, const PackageOrder& order, journal::Change& change,
                      const CondaConsent& consent) {
    const auto stage = new_stage(tool, change);
    const auto what = join(order.requirements, " ");
    auto lines = order.requirements;
    // To pip, another build of the same version is there already. So these come first and alone,
    // and then lie on its path ahead of those that they replace.
    Strings first;
    for (const auto& wheel : order.wheels) first.push_back(file_address(wheel));
    for (const auto& line : lines) {
        const auto requirement = Requirement::parse(line);
        if (requirement && has(order.removed, requirement->name)) first.push_back(line);
    }
    if (!first.empty())
        tool.run(
            {pip_install_into(stage) + Strings{"--no-deps", "--ignore-installed"}, first, what});
    for (const auto& package : survey::packages_in(staged_site_packages(stage)))
        lines.push_back(package.name + "==" + package.version_text);

    const store::Scratch scratch(tool.home());
    os::write_file(scratch.folder / "constraints.txt", join(order.constraints, "\n") + "\n");
    auto arguments = pip_install_into(stage) + only_wheel_options(order) +
                     Strings{"--prefer-binary", "--no-warn-conflicts", "-c",
                             (scratch.folder / "constraints.txt").string()};
    // "setup.py install" fails in a folder whose name is outside Windows' code page.
    if (os::host() == Os::windows && !is_ascii(stage.string()))
        arguments.emplace_back("--use-pep517");
    tool.run(
        {.arguments = arguments,
         .requirements = lines,
         .what = what,
         .variables = {{"PYTHONPATH", first.empty() ? "" : staged_site_packages(stage).string()}}});
    move_in(tool, order, stage, change, consent);
}

void install_resolved(const PackageTool& tool, const PackageOrder& order,
                      const Resolution& resolution, journal::Change& change,
                      const CondaConsent& consent) {
    Strings lines;
    for (const auto& line : order.requirements) {
        if (line.starts_with("--")) lines.push_back(line);
    }
    Strings names;
    for (const auto& package : resolution.packages) {
        if (package.is_installed) continue;
        lines.push_back(package.requirement + package.hashes);
        names.push_back(package.name);
    }
    if (names.empty() && order.removed.empty()) return;
    const auto stage = new_stage(tool, change);
    if (!names.empty()) {
        tool.progress().say(tr("Installing {0} packages", names.size()));
        tool.run({Strings{"install", "--no-deps", "--prefix", stage.string()} + date_options(order),
                  lines, join(names, " ")});
    }
    move_in(tool, order, stage, change, consent);
}

}  // namespace

fs::path root_of_packages(const Python& python) {
    const auto above = python.site_packages.parent_path().parent_path();
    return os::host() == Os::windows ? above : above.parent_path();
}

bool has_outdated_pip(const Python& python) {
    const auto installed = survey::packages_in(python.site_packages);
    const auto pip = std::ranges::find(installed, "pip", &Package::name);
    return pip != installed.end() && pip->version() < Version(20, 3);
}

void install_alone(const PackageTool& tool, const std::string& line, journal::Change& change) {
    const auto stage = new_stage(tool, change);
    tool.run({{"install", "--no-deps", "--prefix", stage.string()}, {line}, line});
    move_in(tool, {}, stage, change, [](const Strings&) {});
}

std::optional<Requirements> requirements_from_build(const PackageTool& tool,
                                                    const std::string& line) try {
    const store::Scratch scratch(tool.home());
    tool.run({{"install", "--no-deps", "--target", scratch.folder.string()}, {line}, line});
    const auto packages = survey::packages_in(scratch.folder);
    return packages.empty() ? Requirements{} : survey::requirements_of(packages[0]);
} catch (const Failure& failure) {
    tool.progress().log(failure.finding.summary);
    return std::nullopt;
}

void install_packages(const PackageTool& tool, const PackageOrder& order, journal::Change& change,
                      const CondaConsent& consent) {
    if (!tool.has_uv()) {
        if (has_outdated_pip(tool.python())) {
            const auto stage = new_stage(tool, change);
            tool.run({pip_install_into(stage), {"pip>=20.3"}, "pip"});
            move_in(tool, {}, stage, change, consent);
        }
        return install_with_pip(tool, order, change, consent);
    }
    const auto resolution = resolve(tool, order);
    if (!resolution.ok()) {
        throw Failure(tool_failure(tr("{0} failed for {1}", "uv", join(order.requirements, " ")),
                                   {.out = {}, .err = join(resolution.complaint, "\n")}));
    }
    install_resolved(tool, order, resolution, change, consent);
}

void install_bundled_pip(const PackageTool& tool, journal::Change& change) {
    const PackageOrder order{.requirements = {}, .wheels = bundled_wheels(tool.python())};
    Strings lines;
    for (const auto& wheel : order.wheels) lines.push_back(file_address(wheel));
    // Debian's Python comes without the wheels. The environment works all the same.
    if (lines.empty()) {
        try {
            install_alone(tool, "pip", change);
        } catch (const Failure& failure) {
            tool.progress().log(failure.finding.summary);
        }
        return;
    }
    const auto stage = new_stage(tool, change);
    const auto arguments = tool.has_uv() ? Strings{"install", "--prefix", stage.string()}
                                         : pip_install_into(stage) + Strings{"--ignore-installed"};
    tool.run({.arguments = arguments, .requirements = lines, .what = "pip", .is_offline = true});
    move_in(tool, order, stage, change, {});
}

void fetch_wheels_into(const PackageTool& tool, const Strings& requirements, const fs::path& folder,
                       const std::optional<sources::Platform>& platform, bool yields_cores) {
    Strings options{"--no-deps", "--only-binary=:all:"};
    if (platform)
        append(options,
               tool.has_uv() ? uv_platform_options(*platform) : pip_platform_options(*platform));
    // Neither may keep gigabytes in a cache of its own, nor answer from one with a damaged file.
    if (tool.has_uv()) {
        os::remove_tree(folder / "unpacked");
        append(options, {"--target", (folder / "unpacked").string(), "--cache-dir",
                         (folder / "cache").string()});
        return tool.run({.arguments = Strings{"install"} + options,
                         .requirements = requirements,
                         .what = join(requirements, " "),
                         .yields_cores = yields_cores});
    }
    // One at a time, since pip keeps no wheel of a run that fails.
    append(options, {"--no-cache-dir", "--dest", folder.string()});
    for (const auto& requirement : requirements)
        tool.run({Strings{"download"} + options, {requirement}, requirement});
}

}  // namespace cudaup::environment
