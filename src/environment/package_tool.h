#pragma once

#include "environment/uv.h"
#include "model/machine.h"
#include "os/process.h"

namespace cudaup::environment {

// Later ones lack pkg_resources, which older packages import without saying so.
constexpr const char* setuptools_with_pkg_resources = "setuptools<81";

// Runs uv or pip with the user's index, proxy and certificates. Each call may come from its own
// thread.
class PackageTool {
public:
    // Takes uv wherever that can serve this Python, and fetches one if need be. Throws Failure if
    // there is no pip either.
    PackageTool(Python python, store::Home home, net::Progress& progress);

    struct Call {
        Strings arguments;     // from the verb on
        Strings requirements;  // lines of a requirements file, which may hold secrets
        std::string what;      // for the message of a failure
        bool uses_pip = false;
        bool is_offline = false;
        std::map<std::string, std::string> variables = {};
        bool yields_cores = false;
    };

    // On failure it goes on to the next mirror, if there is one. Throws Failure, or gives the
    // outcome of a run of uv that found no solution.
    os::Outcome try_run(const Call& call) const;  // NOLINT(modernize-use-nodiscard)
    void run(const Call& call) const;

    [[nodiscard]] bool index_may_hold_token() const;
    [[nodiscard]] bool has_uv() const { return uv_.has_value(); }
    // Any command of uv's own, with the same settings.
    [[nodiscard]] os::Outcome run_uv(const Strings& arguments, const fs::path& folder) const;

    [[nodiscard]] const Python& python() const { return python_; }
    [[nodiscard]] const store::Home& home() const { return home_; }
    [[nodiscard]] net::Progress& progress() const { return progress_; }
    [[nodiscard]] net::Route route() const { return settings_.route(); }

private:
    [[nodiscard]] os::Command uv_command(const Call& call, const std::string& index) const;
    [[nodiscard]] os::Command pip_command(const Call& call, const std::string& index) const;
    [[nodiscard]] Strings source_lines(const Call& call) const;
    [[nodiscard]] os::Outcome retry_with_setuptools(Call call, const std::string& limit) const;

    Python python_;
    store::Home home_;
    net::Progress& progress_;
    sources::IndexSettings settings_;
    sources::UvSettings uv_settings_;
    std::optional<Uv> uv_;
    std::shared_ptr<store::Scratch> scratch_;
};

// The wheels of pip and setuptools that came with this Python.
std::vector<fs::path> bundled_wheels(const Python& python);

// As a line of a requirements file can hold it.
std::string file_address(const fs::path& path);

}  // namespace cudaup::environment
