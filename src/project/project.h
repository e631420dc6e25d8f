#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/finding.h"
#include "base/platform.h"
#include "base/requirement.h"
#include "model/request.h"

namespace cudaup::project {

// What a project's files ask for. Reading them runs none of the project's code.

struct Line {
    std::string text;  // as a requirements file would have it, with paths in full
    std::optional<Requirement> requirement;  // nothing for a folder or an address with no name
    std::string origin;                      // as in "requirements.txt:3"
    std::string marker = {};                 // also of a line with no name
    Strings hashes = {};                     // as in "sha256:...", which `text` leaves out
    fs::path folder = {};        // of a package that is built from a folder on this machine
    bool compiles_cuda = false;  // whether that folder's build calls nvcc
};

struct Project {
    // The tool that would put a CPU build back, unless its own file says otherwise.
    enum class Manager : std::uint8_t { none, uv, poetry };

    fs::path file;
    Manager manager = Manager::none;
    std::vector<Line> lines;
    std::vector<Line> constraints;
    std::vector<Line> overrides;
    Requirements locked;  // every version in its lock file
    Strings options;      // lines such as "--extra-index-url ...", but none for a maker's own index
    std::string variant;  // the "cu113" of a maker's index that it names
    std::vector<Version> pythons;  // the series that it allows; empty if any will do
    std::string python_source;     // the file that says so
    Strings addresses;             // every further index and git address, to show before asking
    Strings runs_code;             // the lines whose metadata takes running a setup.py or a build
    Strings built = {};  // those of them that have been run; `lines` has what they require
    std::vector<Finding> findings;

    // The project as an editable package, if it is one. `lines` has what it requires, so it can be
    // installed without its dependencies. That runs its build.
    std::optional<Line> itself;
    std::vector<fs::path> files;                       // all that were read
    std::string as_of;                                 // uv's exclude-newer, as a date
    std::multimap<std::string, std::string> variants;  // every `variant`, by the name of its index
    // What each locked package requires. A lock with no such graph lists all under "".
    std::map<std::string, Requirements> locked_needs;

    // Where its code is.
    [[nodiscard]] fs::path folder() const;
};

struct Selection {
    Strings extras;
    Strings groups;
};

// Throws Failure, or UsageError for an extra or group that it does not have.
Project read_project(const fs::path& file, const Selection& selection, Os os);

// The file to install from. Empty if the folder has none; several if the user must choose.
std::vector<fs::path> find_project_files(const fs::path& folder);

// Whether a marker makes its GPU packages differ from one Python to another.
bool depends_on_python(const Project& project);

// `python` may be unknown. The lock's versions become constraints, and the pins of GPU packages.
Request request_of(const Project& project, Os os, const Version& python);

}  // namespace cudaup::project
