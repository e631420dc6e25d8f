#include <algorithm>

#include "os/child.h"
#include "os/system.h"
#include "os/win32.h"

namespace cudaup::os {
namespace {

// Undoes what CommandLineToArgvW does: backslashes are special only before a quote.
std::wstring quoted_argument(const std::wstring& argument) {
    // cmd.exe does not know its own options in quotes.
    if (!argument.empty() && argument.find_first_of(L" \t\n\v\"") == std::wstring::npos)
        return argument;
    std::wstring result = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t letter : argument) {
        if (letter == L'"') result.append(backslashes + 1, L'\\');
        backslashes = letter == L'\\' ? backslashes + 1 : 0;
        result += letter;
    }
    return result.append(backslashes, L'\\') + L'"';
}

std::wstring environment_block(const Command& command) {
    std::wstring block;
    wchar_t* inherited = GetEnvironmentStringsW();
    for (const wchar_t* entry = inherited; *entry != L'\0'; entry += wcslen(entry) + 1) {
        const auto text = lower(narrow(entry));
        const auto replaces = [&](const auto& pair) {
            return text.starts_with(lower(pair.first) + "=");
        };
        if (std::ranges::none_of(command.variables, replaces)) block.append(entry) += L'\0';
    }
    FreeEnvironmentStringsW(inherited);
    for (const auto& [name, value] : command.variables) {
        if (!value.empty()) block.append(widen(join({name, value}, "="))) += L'\0';
    }
    return block + L'\0';
}

PROCESS_INFORMATION create_process(const Command& command, STARTUPINFOEXW startup, DWORD flags) {
    auto line = quoted_argument(command.program.native());
    for (const auto& argument : command.arguments) line += L" " + quoted_argument(widen(argument));
    auto variables = environment_block(command);
    startup.StartupInfo.cb =
        startup.lpAttributeList != nullptr ? sizeof startup : sizeof startup.StartupInfo;
    if (startup.lpAttributeList != nullptr) flags |= EXTENDED_STARTUPINFO_PRESENT;
    PROCESS_INFORMATION started{};
    if (CreateProcessW(command.program.c_str(), line.data(), nullptr, nullptr, TRUE,
                       CREATE_UNICODE_ENVIRONMENT | flags, variables.data(),
                       command.folder.empty() ? nullptr : command.folder.c_str(),
                       &startup.StartupInfo, &started) == FALSE) {
        throw std::system_error(last_error());
    }
    return started;
}

Handle inheritable(HANDLE handle) {
    HANDLE copy = nullptr;
    DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, 0, TRUE,
                    DUPLICATE_SAME_ACCESS);
    return Handle(copy);
}

// A child would otherwise inherit, and keep locked, any file that another thread has open.
class InheritedHandles {
public:
    explicit InheritedHandles(std::vector<HANDLE> handles) : handles_(std::move(handles)) {
        std::erase(handles_, nullptr);
        SIZE_T size = 0;
        InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
        storage_.resize(size);
        InitializeProcThreadAttributeList(list(), 1, 0, &size);
        UpdateProcThreadAttribute(list(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  static_cast<void*>(handles_.data()),
                                  handles_.size() * sizeof(HANDLE), nullptr, nullptr);
    }
    InheritedHandles(const InheritedHandles&) = delete;
    InheritedHandles& operator=(const InheritedHandles&) = delete;
    ~InheritedHandles() { DeleteProcThreadAttributeList(list()); }

    LPPROC_THREAD_ATTRIBUTE_LIST list() {
        return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data());
    }

private:
    std::vector<HANDLE> handles_;
    std::vector<char> storage_;
};

struct PipeEnds {
    Handle reader;
    Handle writer;
};

PipeEnds make_pipe() {
    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (CreatePipe(&reader, &writer, nullptr, 1U << 16U) == FALSE) {
        throw std::system_error(last_error());
    }
    return {Handle(reader), Handle(writer)};
}

class WindowsChild final : public Child {
public:
    explicit WindowsChild(const Command& command) {
        const Handle in = inheritable(make_pipe().reader.get());
        const Handle out = inheritable(out_.writer.get());
        const Handle err = inheritable(err_.writer.get());
        STARTUPINFOW startup{};
        startup.dwFlags = STARTF_USESTDHANDLES;
        startup.hStdInput = in.get();
        startup.hStdOutput = out.get();
        startup.hStdError = err.get();

        // The child inherits this: a crash or a missing DLL must not wait on a dialog.
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        InheritedHandles only({in.get(), out.get(), err.get()});
        const auto started = create_process(
            command, {startup, only.list()},
            CREATE_SUSPENDED | (command.yields_cores ? BELOW_NORMAL_PRIORITY_CLASS : 0));
        process_.reset(started.hProcess);
        const Handle thread(started.hThread);

        // A venv's python.exe starts the real one; a job ends both.
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits,
                                sizeof limits);
        AssignProcessToJobObject(job_.get(), process_.get());
        ResumeThread(thread.get());
    }
    WindowsChild(const WindowsChild&) = delete;
    WindowsChild& operator=(const WindowsChild&) = delete;

    ~WindowsChild() override {
        TerminateJobObject(job_.get(), 1);
        WaitForSingleObject(process_.get(), 1000);
    }

    bool read(std::string& out, std::string& err) override {
        drain(out_, out);
        drain(err_, err);
        return !out.empty() || !err.empty();
    }

    bool finished(Outcome& outcome) override {
        if (WaitForSingleObject(process_.get(), 10) != WAIT_OBJECT_0) return false;
        DWORD status = 0;
        GetExitCodeProcess(process_.get(), &status);
        constexpr DWORD first_exception_code = 0x80000000;
        outcome.end = status >= first_exception_code ? Outcome::End::crashed : Outcome::End::exited;
        outcome.status = static_cast<int>(status);
        return true;
    }

private:
    static void drain(const PipeEnds& pipe, std::string& text) {
        DWORD count = 0;
        PeekNamedPipe(pipe.reader.get(), nullptr, 0, nullptr, &count, nullptr);
        if (count == 0) return;
        text.resize(count);
        ReadFile(pipe.reader.get(), text.data(), count, &count, nullptr);
        text.resize(count);
    }

    PipeEnds out_ = make_pipe();
    PipeEnds err_ = make_pipe();
    Handle job_{CreateJobObjectW(nullptr, nullptr)};
    Handle process_;
};

}  // namespace

void hand_over(const Command& command) {
    // Ctrl-C is the program's to answer.
    defer_interrupts();
    const auto started = create_process(command, {}, 0);
    WaitForSingleObject(started.hProcess, INFINITE);
    DWORD status = 0;
    GetExitCodeProcess(started.hProcess, &status);
    ExitProcess(status);
}

std::unique_ptr<Child> Child::start(const Command& command) {
    return std::make_unique<WindowsChild>(command);
}

}  // namespace cudaup::os
