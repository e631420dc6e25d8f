#pragma once

#include <optional>

#include "environment/package_tool.h"
#include "sources/wheel_index.h"

namespace cudaup::environment {

constexpr const char* any_date = "2999-01-01";

// What is wanted of an environment's packages.
struct PackageOrder {
    Strings requirements;  // lines of a requirements file
    Strings constraints = {};
    Strings overrides = {};
    Strings excluded = {};  // never installed, whatever requires them
    Strings removed = {};   // installed packages that go, and so count as absent
    Strings only_wheels = {};
    std::vector<fs::path> wheels = {};  // fetched already, from their makers
    Requirements preferred = {};        // versions that are kept where nothing speaks against them
    std::string as_of = {};             // a date; what is not pinned is taken as it was then
    std::map<std::string, std::string> own_dates = {};  // of packages that take another
};

struct ResolvedPackage {
    std::string name;
    std::string version;      // empty for a folder whose version takes a build to tell
    std::string requirement;  // the line that installs it
    std::string hashes = {};  // the options after that line, if the project states its hashes
    bool from_source = false;
    bool is_installed = false;
    bool is_pure = false;   // its wheel is one for any system
    std::string date = {};  // of its release, if the index tells

    // Nothing unless it comes from an index.
    [[nodiscard]] std::optional<Requirement> pin() const;
};

struct Resolution {
    std::vector<ResolvedPackage> packages;
    std::string lock;   // as uv wrote it
    Strings complaint;  // uv's, if there is no solution

    [[nodiscard]] bool ok() const { return complaint.empty(); }
    [[nodiscard]] Requirements pins() const;
};

// Has uv choose every version. What is installed stays wherever it can. With a platform, the answer
// is for an empty environment there. Throws Failure if uv fails for another reason.
Resolution resolve(const PackageTool& tool, const PackageOrder& order,
                   const std::optional<sources::Platform>& platform = {});

// The same for these lines alone, without what they depend on. It runs no package's code.
enum class Pick : std::uint8_t { newest, oldest, oldest_wheel };
Resolution look_up(const PackageTool& tool, const Strings& lines, const sources::Platform& platform,
                   Pick pick);

// What keeps an order, and what its source packages are built with, to its date.
Strings date_options(const PackageOrder& order);

Strings uv_platform_options(const sources::Platform& platform);
Strings pip_platform_options(const sources::Platform& platform);
Strings only_wheel_options(const PackageOrder& order);

}  // namespace cudaup::environment
