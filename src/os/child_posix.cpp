#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "os/child.h"

namespace cudaup::os {
namespace {

[[noreturn]] void throw_errno(int number) {
    throw std::system_error(number, std::generic_category());
}

class Pipe {
public:
    Pipe() {
        if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw_errno(errno);
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() {
        close_reader();
        close_writer();
    }

    [[nodiscard]] int reader() const { return ends_[0]; }
    [[nodiscard]] int writer() const { return ends_[1]; }
    void close_reader() { close_end(ends_[0]); }
    void close_writer() { close_end(ends_[1]); }

private:
    static void close_end(int& end) {
        if (end >= 0) close(end);
        end = -1;
    }
    std::array<int, 2> ends_{};
};

Strings environment_of(const Command& command) {
    Strings entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        if (!command.variables.contains(text.substr(0, text.find('=')))) entries.push_back(text);
    }
    for (const auto& [name, value] : command.variables) {
        if (!value.empty()) entries.push_back(join({name, value}, "="));
    }
    return entries;
}

Strings words_of(const Command& command) {
    Strings words = command.arguments;
    words.insert(words.begin(), command.program.string());
    return words;
}

std::vector<char*> pointers_to(Strings& texts) {
    std::vector<char*> pointers;
    for (auto& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

class PosixChild final : public Child {
public:
    explicit PosixChild(const Command& command) {
        Strings words = words_of(command);
        Strings variables = environment_of(command);
        const auto argv = pointers_to(words);
        const auto envp = pointers_to(variables);

        Pipe exec_error;
        pid_ = fork();
        if (pid_ < 0) throw_errno(errno);
        if (pid_ == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            constexpr int lower_priority = 7;
            if (command.yields_cores) std::ignore = nice(lower_priority);
            dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
            dup2(out_.writer(), STDOUT_FILENO);
            dup2(err_.writer(), STDERR_FILENO);
            if (command.folder.empty() || chdir(command.folder.c_str()) == 0)
                execve(argv[0], argv.data(), envp.data());
            const int number = errno;
            _exit(::write(exec_error.writer(), &number, sizeof number) > 0 ? 127 : 126);
        }
        out_.close_writer();
        err_.close_writer();
        exec_error.close_writer();
        if (int number = 0; ::read(exec_error.reader(), &number, sizeof number) > 0) {
            waitpid(pid_, nullptr, 0);
            throw_errno(number);
        }
    }
    PosixChild(const PosixChild&) = delete;
    PosixChild& operator=(const PosixChild&) = delete;

    ~PosixChild() override {
        if (reaped_) return;
        kill(pid_, SIGKILL);
        // A process stuck inside the driver does not die, so the wait is bounded.
        for (int tries = 0; tries < 100 && waitpid(pid_, nullptr, WNOHANG) == 0; ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }

    bool read(std::string& out, std::string& err) override {
        std::array<pollfd, 2> ready{{{out_.reader(), POLLIN, 0}, {err_.reader(), POLLIN, 0}}};
        const bool open = out_.reader() >= 0 || err_.reader() >= 0;
        const int wait_ms = open ? 50 : 1;
        poll(ready.data(), ready.size(), reaped_ ? 0 : wait_ms);
        if (ready[0].revents != 0) drain(out_, out);
        if (ready[1].revents != 0) drain(err_, err);
        return !out.empty() || !err.empty();
    }

    bool finished(Outcome& outcome) override {
        int status = 0;
        reaped_ = waitpid(pid_, &status, WNOHANG) != 0;
        if (reaped_) {
            outcome.end = WIFEXITED(status) ? Outcome::End::exited : Outcome::End::crashed;
            outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
        }
        return reaped_;
    }

private:
    static void drain(Pipe& pipe, std::string& text) {
        std::array<char, 16384> buffer{};
        const auto count = ::read(pipe.reader(), buffer.data(), buffer.size());
        if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
        if (count == 0) pipe.close_reader();
    }

    Pipe out_;
    Pipe err_;
    pid_t pid_ = 0;
    bool reaped_ = false;
};

}  // namespace

void hand_over(const Command& command) {
    Strings words = words_of(command);
    Strings variables = environment_of(command);
    execve(command.program.c_str(), pointers_to(words).data(), pointers_to(variables).data());
    throw_errno(errno);
}

std::unique_ptr<Child> Child::start(const Command& command) {
    return std::make_unique<PosixChild>(command);
}

}  // namespace cudaup::os
