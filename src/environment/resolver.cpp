#include "environment/resolver.h"

#include <set>

#include "archive/writer.h"
#include "base/lists.h"
#include "base/messages.h"
#include "base/secrets.h"
#include "base/toml.h"
#include "environment/tool.h"
#include "os/paths.h"
#include "survey/packages.h"

namespace cudaup::environment {

namespace {

std::string lock_entry(const std::string& name, const PackageVersion& version) {
    return std::format("[[packages]]\nname = \"{}\"\nversion = \"{}\"\n", name, version.str());
}

// Writes a wheel that holds nothing but what the package requires.
void write_stand_in(const Package& package, const PackageVersion& version, const fs::path& folder) {
    auto metadata =
        std::format("Metadata-Version: 2.1\nName: {}\nVersion: {}\n", package.name, version.str());
    for (auto requirement : survey::requirements_of(package)) {
        requirement.url.clear();
        metadata += "Requires-Dist: " + requirement.str() + "\n";
    }
    const auto stem = replaced(package.name, "-", "_") + "-" + version.str();
    archive::write_zip(folder / (stem + "-py3-none-any.whl"),
                       {{stem + ".dist-info/METADATA", metadata}});
}

// uv resolves only against indexes. So each installed package is offered to it as a stand-in, and
// named as the version to prefer.
std::string offer_installed(const std::vector<Package>& packages,
                            const Requirements& also_preferred, const fs::path& folder) {
    std::string entries;
    for (const auto& package : packages) {
        const auto version = PackageVersion::parse(package.version_text);
        if (!version || !Requirement::parse(package.name)) continue;
        write_stand_in(package, *version, folder);
        entries += lock_entry(package.name, *version);
    }
    std::set<std::string> names;
    for (const auto& pin : also_preferred) {
        if (!std::ranges::contains(packages, pin.name, &Package::name) &&
            names.insert(pin.name).second)
            entries += lock_entry(pin.name, pin.pinned().value());
    }
    return "lock-version = \"1.0\"\ncreated-by = \"cudaup\"\n" +
           (entries.empty() ? "packages = []\n" : entries);
}

std::vector<Package> packages_that_may_stay(const Python& python, const PackageOrder& order) {
    auto packages = survey::packages_in(python.site_packages);
    for (const auto& package : python.packages) {
        if (!std::ranges::contains(packages, package.name, &Package::name) &&
            package.place == Package::Place::behind)
            packages.push_back(package);
    }
    std::erase_if(packages,
                  [&](const Package& package) { return has(order.removed, package.name); });
    return packages;
}

// `base` is the folder of the lock, to which its paths are relative.
ResolvedPackage package_in_lock(const Json& entry, const fs::path& base) {
    ResolvedPackage package{.name = text_at(entry, "/name"),
                            .version = text_at(entry, "/version"),
                            .from_source = !entry.contains("wheels")};
    package.is_pure = contains(json_at(entry, "/wheels/0").dump(), "-none-any.whl");
    // Wheels for later Pythons are sometimes added years after a release.
    for (const auto& time :
         {text_at(entry, "/sdist/upload-time"), text_at(entry, "/wheels/0/upload-time")}) {
        if (!time.empty() && (package.date.empty() || time < package.date))
            package.date = time.substr(0, 10);
    }
    const auto address_of = [&](const std::string& source) {
        const auto path = text_at(entry, source + "/path");
        return path.empty() ? text_at(entry, source + "/url")
                            : file_address(os::full_path(base, path));
    };
    std::string address;
    if (entry.contains("vcs"))
        address = "git+" + address_of("/vcs") + "@" + text_at(entry, "/vcs/commit-id");
    if (entry.contains("archive")) address = address_of("/archive");
    if (entry.contains("directory")) address = address_of("/directory");
    if (contains(address, ".whl")) package.from_source = false;
    const auto folder =
        text_at(entry, "/vcs/subdirectory") + text_at(entry, "/archive/subdirectory");
    const auto sha256 = text_at(entry, "/archive/hashes/sha256");
    if (!folder.empty()) address += "#subdirectory=" + folder;
    if (!sha256.empty() && folder.empty() && !address.starts_with("file:"))
        address += "#sha256=" + sha256;
    package.requirement =
        package.name + (address.empty() ? "===" + package.version : " @ " + address);
    if (json_at(entry, "/directory/editable") == true) package.requirement = "-e " + address;
    return package;
}

Resolution compile(const PackageTool& tool, const Strings& options, const Strings& lines,
                   const fs::path& lock) {
    const auto outcome = tool.try_run(
        {Strings{"compile", "--quiet", "--no-header", "--output-file", lock.string()} + options,
         lines, tr("these requirements")});
    if (!outcome.ok())
        return {
            .packages = {},
            .lock = {},
            .complaint = split(without_secrets(outcome.err.empty() ? "uv" : outcome.err), "\r\n")};
    Resolution resolution;
    resolution.lock = os::read_file(lock).value_or("");
    const auto resolved = parse_toml(resolution.lock, "pylock.toml");
    for (const auto& entry : json_at(resolved, "/packages"))
        resolution.packages.push_back(package_in_lock(entry, lock.parent_path()));
    return resolution;
}

// uv splits such an option's value at spaces, unless it is the path of a file that is there.
Strings list_option(const std::string& option, const Strings& lines, const fs::path& folder) {
    if (lines.empty()) return {};
    const auto file = folder / (option + ".txt");
    os::write_file(file, join(lines, "\n") + "\n");
    return {"--" + option, file.string()};
}

// uv installs a wheel whose requirements it cannot parse, but will not resolve with it. Gives
// whether one more such wheel now has a stand-in in `folder`.
bool mend_metadata(const Strings& complaint, const PackageTool& tool, const PackageOrder& order,
                   const Strings& platform, const fs::path& folder) {
    auto lines = order.requirements;
    std::erase_if(lines, [](const std::string& line) { return !line.starts_with("--"); });
    const auto before = os::list_folder(folder).size();
    for (const auto& line : complaint) {
        // "hint: Metadata for `omegaconf` (v2.0.6) could not be parsed:"
        const auto pieces = split(line, "`()");
        if (pieces.size() < 4 || !pieces[0].ends_with("Metadata for") ||
            !pieces[3].starts_with("could not be parsed"))
            continue;
        const auto pin = pieces[1] + "==" + pieces[2].substr(1);
        const store::Scratch scratch(tool.home());
        try {
            tool.run({Strings{"install", "--no-deps", "--only-binary=:all:", "--target",
                              scratch.folder.string()} +
                          platform,
                      lines + Strings{pin}, pin});
        } catch (const Failure& failure) {
            // It may have no wheel, and uv's own complaint then stands.
            tool.progress().log(failure.finding.summary);
        }
        for (const auto& package : survey::packages_in(scratch.folder))
            write_stand_in(package, package.full_version(), folder);
    }
    return os::list_folder(folder).size() > before;
}

}  // namespace

std::optional<Requirement> ResolvedPackage::pin() const {
    return requirement.starts_with(name + "==") ? Requirement::parse(name + "==" + version)
                                                : std::nullopt;
}

Requirements Resolution::pins() const {
    Requirements pins;
    for (const auto& package : packages) {
        if (const auto pin = package.pin()) pins.push_back(*pin);
    }
    return pins;
}

Strings date_options(const PackageOrder& order) {
    if (order.as_of.empty()) return {};
    // Build tools must suit the Python, which may be later than the date.
    Strings exempt{"setuptools", "wheel", "pip", "ipykernel"};
    for (const auto& line : order.requirements + order.constraints) {
        const auto requirement = Requirement::parse(line);
        if (requirement && requirement->pinned()) add_once(exempt, requirement->name);
    }
    Strings options{"--exclude-newer", order.as_of};
    for (const auto& name : exempt)
        options.push_back(std::format("--exclude-newer-package={}={}", name, any_date));
    for (const auto& [name, date] : order.own_dates) {
        if (!has(exempt, name))
            options.push_back(std::format("--exclude-newer-package={}={}", name, date));
    }
    return options;
}

Resolution look_up(const PackageTool& tool, const Strings& lines, const sources::Platform& platform,
                   Pick pick) {
    const store::Scratch scratch(tool.home());
    Strings options{"--no-deps", "--resolution",
                    pick == Pick::newest ? "highest" : "lowest-direct"};
    if (pick == Pick::oldest_wheel) options.emplace_back("--only-binary=:all:");
    return compile(tool, options + uv_platform_options(platform), lines,
                   scratch.folder / "pylock.toml");
}

Strings uv_platform_options(const sources::Platform& platform) {
    // A bare series would mean its first release, which some packages rule out.
    return {"--python-version", platform.python.series().str() + ".99", "--python-platform",
            platform.os == Os::windows
                ? "x86_64-pc-windows-msvc"
                : std::format("x86_64-manylinux_2_{}",
                              platform.glibc[1] < 28
                                  ? 17
                                  : std::min(platform.glibc[1] < 31 ? 28 : platform.glibc[1], 40))};
}

Strings pip_platform_options(const sources::Platform& platform) {
    const auto& [system, python, glibc] = platform;
    Strings options{
        "--python-version", python.series().str(),
        std::format("--abi=cp{}{}{}", python[0], python[1], python < Version(3, 8) ? "m" : "")};
    if (system == Os::windows) return options + Strings{"--platform=win_amd64"};
    for (int minor = glibc[1]; minor >= 5; --minor)
        options.push_back(std::format("--platform=manylinux_2_{}_x86_64", minor));
    return options + Strings{"--platform=manylinux2014_x86_64", "--platform=linux_x86_64"};
}

Strings only_wheel_options(const PackageOrder& order) {
    Strings options;
    // Building any of these from source takes a compiler and up to an hour.
    for (const auto& name :
         Strings{"numpy", "scipy", "h5py", "grpcio", "pillow", "cryptography"} + order.only_wheels)
        append(options, {"--only-binary", name});
    return options;
}

Resolution resolve(const PackageTool& tool, const PackageOrder& order,
                   const std::optional<sources::Platform>& platform) {
    const store::Scratch scratch(tool.home());
    const auto installed =
        platform ? std::vector<Package>{} : packages_that_may_stay(tool.python(), order);
    const auto lock = scratch.folder / "pylock.toml";
    os::make_folders(scratch.folder / "installed");
    os::write_file(lock, offer_installed(installed, order.preferred, scratch.folder / "installed"));

    auto lines =
        Strings{"--find-links " + file_address(scratch.folder / "installed")} + order.requirements;
    for (const auto& wheel : order.wheels)
        lines.push_back(sources::WheelName::parse(wheel.filename().string()).value().package +
                        " @ " + file_address(wheel));
    auto options = only_wheel_options(order) + date_options(order) +
                   list_option("constraints", order.constraints, scratch.folder) +
                   list_option("overrides", order.overrides, scratch.folder) +
                   list_option("excludes", order.excluded, scratch.folder);
    const auto for_platform = platform ? uv_platform_options(*platform) : Strings{};
    auto resolution = compile(tool, options + for_platform, lines, lock);
    while (mend_metadata(resolution.complaint, tool, order, for_platform,
                         scratch.folder / "installed"))
        resolution = compile(tool, options + for_platform, lines, lock);
    for (auto& package : resolution.packages) {
        const auto pin = package.name + "==" + package.version;
        for (const auto& line : order.constraints) {
            if (line.starts_with(pin + " ") && contains(line, " --hash="))
                package.hashes = line.substr(line.find(" --hash="));
        }
        const auto present = std::ranges::find(installed, package.name, &Package::name);
        package.is_installed =
            contains(package.requirement, "===") && present != installed.end() &&
            PackageVersion::parse(present->version_text) == PackageVersion::parse(package.version);
        // uv checks a hash only after "==".
        if (!package.hashes.empty()) package.requirement = pin;
    }
    return resolution;
}

}  // namespace cudaup::environment
