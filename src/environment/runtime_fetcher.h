#pragma once

#include <functional>
#include <set>

#include "environment/package_tool.h"
#include "plan/downloads.h"
#include "sources/conda_channel.h"
#include "sources/wheel_index.h"

namespace cudaup::environment {

// Reuse before download: the environment's own libraries, then those given, the machine's, the
// store's, and last those of an administrator's store.
plan::Runtime runtime_at_hand(const std::vector<Choice>& choices,
                              const std::optional<Python>& python, const store::Home& home,
                              const std::vector<LibrarySet>& given);

// Fetches into the store whatever the builds still lack. A source that fails gives way to the next.
class RuntimeFetcher {
public:
    // `tool` is called only if wheels are wanted. With a platform, they are for that one.
    RuntimeFetcher(store::Home home, std::vector<plan::Source> sources,
                   std::function<const PackageTool&()> tool, net::Progress& progress,
                   std::optional<sources::Platform> platform = {});

    // Throws Failure if a required part cannot be had.
    plan::Runtime complete(const std::vector<Choice>& choices, const std::optional<Python>& python,
                           const std::vector<LibrarySet>& given);

private:
    void fetch_round(const std::vector<plan::Download>& downloads,
                     const std::optional<Python>& python);
    void fetch_wheels(const plan::Download& download, const std::optional<Python>& python,
                      bool yields_cores) const;
    void fetch_archives(const plan::Download& download) const;

    store::Home home_;
    std::vector<plan::Source> sources_;
    std::function<const PackageTool&()> tool_;
    net::Progress& progress_;
    std::optional<sources::Platform> platform_;
    sources::CondaChannel channel_;
    std::set<std::string> tried_;
    std::vector<Finding> failures_;
};

}  // namespace cudaup::environment
