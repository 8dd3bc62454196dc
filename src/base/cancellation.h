#pragma once

#include <functional>
#include <optional>
#include <string>

// Stopping the whole command early. Once cancelled, it stays so. Everything here is safe to call from any thread.
namespace tidemark {

// Returns at once. The first reason is the one that is kept.
void cancel(const std::string& reason);

// The reason, once the command is cancelled.
std::optional<std::string> cancellation();

// Throws a Failure with the reason, unless this thread is Uninterrupted.
void throw_if_cancelled();

// While this exists and the command is cancelled, another thread calls `stop` again and again, since a request that
// arrives just before its statement is lost. No call is under way after the destructor.
class OnCancel {
public:
    explicit OnCancel(std::function<void()> stop);
    OnCancel(const OnCancel&) = delete;
    OnCancel& operator=(const OnCancel&) = delete;
    ~OnCancel();

private:
    std::function<void()> stop_;
};

// Lets this thread finish or clean up: while it exists, the thread's statements are neither refused nor stopped.
class Uninterrupted {
public:
    Uninterrupted();
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted();
};

}  // namespace tidemark
