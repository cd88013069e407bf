#pragma once

#include <exception>
#include <memory>
#include <source_location>
#include <typeinfo>

#include "solo/export.hpp"
#include "solo/job/detail/job_core.hpp"
#include "solo/job/remover.hpp"

// What contexts and handles ask of a job beyond its lifecycle. Each call goes to the part of the
// job that deals with it, and throws the spec's error if it comes at the wrong time.

namespace solo::detail {

enum class Kind : std::uint8_t { plain, each, then, shared, latch, nursery };

// Options: options.cpp.

SOLO_API Kind kind_of(const JobCore& job) noexcept;
SOLO_API void set_kind(JobCore& job, Kind kind);
/// Throws unless they go together.
SOLO_API void check_limits(bool is_cancellable, const Timeout& timeout, const Deadline& deadline);
SOLO_API void set_limits(JobCore& job, bool is_cancellable, const Timeout& timeout,
                         const Deadline& deadline);
SOLO_API void set_name(JobCore& job, Key&& key, Describe&& describe);
SOLO_API void set_observer(JobCore& job, std::shared_ptr<JobObserver> observer);
SOLO_API void set_is_expected_error(JobCore& job, Callback<bool(const Failed&)> predicate);

// Starting: children.cpp.

SOLO_API void require_unused(const JobCore& job);
SOLO_API void require_can_parent(const JobCore& parent);
/// Starts the child within the call. Throws what its start rules throw. A cancelled parent ends
/// the child, and throws.
SOLO_API void start_child(JobCore& parent, JobCore& child);
/// Starts a root within the call, on `target` if there is one.
SOLO_API void start_root(JobCore& job, LoopCore* target);
SOLO_API void start_later(JobCore& job) noexcept;

// Checkpoints: checkpoints.cpp.

[[noreturn]] SOLO_API void throw_cancellation(const JobCore& job);
/// Throws the job's cancellation, or the one that its rules give.
SOLO_API void check(JobCore& job);
/// Throws unless the context may still wait or register an `on_cancel`.
SOLO_API void require_before_cleanup(const JobCore& job, const char* call);
/// A checkpoint on `fiber`. Returns false if that must stop, and otherwise throws as `check`.
SOLO_API bool passes_checkpoint(JobCore& job, const Fiber& fiber);
/// The checkpoint that ends a wait. Gives what it throws; `fiber.stopping` tells the rest.
SOLO_API std::exception_ptr closing_check(JobCore& job, const Fiber& fiber) noexcept;

// Callbacks: cancellation.cpp and listeners.cpp.

SOLO_API Remover on_cancel(JobCore& job, Ref<Registration> callback);
SOLO_API Remover when_cancelled(JobCore& job, Ref<Registration> listener);
SOLO_API Remover when_finished(JobCore& job, Ref<Registration> listener);
SOLO_API void log_message(JobCore& job, const LogMessage& message) noexcept;

// Cleanup: cleanup.cpp.

SOLO_API Remover push_cleanup(JobCore& job, Ref<Registration> entry, const char* call);
/// Whether the job holds the release of that very object, which has not been returned.
SOLO_API bool may_disown(const JobCore& job, const void* object, const std::type_info& type);
/// Drops that release, now that the value has been moved out.
SOLO_API void disown(JobCore& job, const void* object) noexcept;
/// Keeps the object until after children and cleanup.
SOLO_API void keep(JobCore& job, Ref<Registration> object);

// Errors: error_route.cpp.

/// A reader of the outcome has gone without it.
SOLO_API void remove_reader(JobCore& job) noexcept;
/// Whether its failure would be answered for if it had no reader.
SOLO_API bool needs_answer(const JobCore& job) noexcept;
/// An error that no outcome carries.
SOLO_API void report_stray(JobCore& job, const std::exception_ptr& error) noexcept;

}  // namespace solo::detail
