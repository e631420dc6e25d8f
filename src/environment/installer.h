#pragma once

#include "environment/resolver.h"
#include "journal/change.h"

namespace cudaup::environment {

// Gets each replaced package that conda installed. Throws to stop the change.
using CondaConsent = std::function<void(const Strings& names)>;

// Has uv or pip install into a stage, and then moves the result in as one step of the change. So
// nothing outside the environment is touched, and nothing goes before its replacement is at hand.
void install_packages(const PackageTool& tool, const PackageOrder& order, journal::Change& change,
                      const CondaConsent& consent);

// One that cannot read the tags of today's wheels. It is upgraded first where it has to serve.
bool has_outdated_pip(const Python& python);

// One line, without what it depends on.
void install_alone(const PackageTool& tool, const std::string& line, journal::Change& change);

// Runs that line's build, and changes no environment. Nothing if the build fails.
std::optional<Requirements> requirements_from_build(const PackageTool& tool,
                                                    const std::string& line);

// Gives a new environment the pip that came with its Python, as `python -m venv` would.
void install_bundled_pip(const PackageTool& tool, journal::Change& change);

// Leaves in the folder either the wheels, or what they hold under "unpacked".
void fetch_wheels_into(const PackageTool& tool, const Strings& requirements, const fs::path& folder,
                       const std::optional<sources::Platform>& platform, bool yields_cores);

// The folder that holds site-packages and the scripts' folder.
fs::path root_of_packages(const Python& python);

}  // namespace cudaup::environment
