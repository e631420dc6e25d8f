#pragma once

#include <chrono>
#include <functional>
#include <map>

#include "base/platform.h"
#include "base/text.h"

namespace cudaup::os {

// Never goes through a shell. The child gets no input, and ends when cudaup does.
struct Command {
    fs::path program;
    Strings arguments = {};
    std::map<std::string, std::string> variables = {};  // an empty value unsets one
    std::chrono::seconds time_limit = std::chrono::hours(48);
    fs::path folder = {};  // to run in
    // Gets each line of both streams, without secrets.
    std::function<void(const std::string&)> watch = {};
    // Asked several times a second. True ends the child, as the time limit would.
    std::function<bool()> gives_up = {};
    bool yields_cores = false;  // to our other children
};

// Of each stream only the end is kept. A child that nobody watches is ended when it prints more.
constexpr std::size_t largest_output = 16'000'000;

struct Outcome {
    enum class End : std::uint8_t { exited, crashed, timed_out, flooded, not_started };
    End end = End::not_started;
    int status = 0;
    std::string out;
    std::string err;

    [[nodiscard]] bool ok() const { return end == End::exited && status == 0; }
};

// Throws Interrupted on Ctrl-C.
Outcome run(const Command& command);

// Gives the program our terminal and input, and ends with its status. Throws std::system_error if
// it does not start.
[[noreturn]] void hand_over(const Command& command);

}  // namespace cudaup::os
