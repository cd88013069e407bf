// What a job is given when it is made, and how it prints.

#include <ostream>
#include <utility>

#include "job/parts.hpp"
#include "job/support.hpp"
#include "solo/job/spawn.hpp"

namespace solo {
namespace detail {
namespace {

bool names_job(const Key& key, const Describe& describe) { return key.has_value() || describe; }

const char* default_description(Kind kind) {
  switch (kind) {
    case Kind::each:
      return "each";
    case Kind::then:
      return "then";
    case Kind::shared:
      return "shared";
    case Kind::nursery:
      return "nursery";
    default:
      return "";
  }
}

}  // namespace

Kind kind_of(const JobCore& job) noexcept {
  return job.parts != nullptr ? job.parts->kind : Kind::plain;
}

void set_kind(JobCore& job, Kind kind) { need_parts(job).kind = kind; }

void set_name(JobCore& job, Key&& key, Describe&& describe) {
  if (!names_job(key, describe)) return;
  if (!job.label) job.set_label(std::make_unique<JobLabel>());
  job.label->key = std::move(key);
  job.label->describe = std::move(describe);
}

void check_limits(bool is_cancellable, const Timeout& timeout, const Deadline& deadline) {
  if (deadline && !is_cancellable) {
    throw ArgumentError("a deadline cancels its job, so it cannot go with cancellable = false");
  }
  if (!timeout) return;
  if (*timeout <= Duration::zero()) throw ArgumentError("a timeout must be positive");
  if (!is_cancellable) {
    throw ArgumentError("a timeout cancels its job, so it cannot go with cancellable = false");
  }
}

void set_limits(JobCore& job, bool is_cancellable, const Timeout& timeout,
                const Deadline& deadline) {
  job.is_cancellable = is_cancellable;
  if (!timeout && !deadline) return;
  check_limits(is_cancellable, timeout, deadline);
  need<Cancellation>(job).set_time_limits(timeout, deadline);
}

void set_observer(JobCore& job, std::shared_ptr<JobObserver> observer) {
  if (!observer) return;
  need<Listeners>(job).set_observer(std::move(observer));
  job.add_mark(mark::wary_parent);
}

void set_is_expected_error(JobCore& job, Callback<bool(const Failed&)> predicate) {
  if (!predicate) return;
  need<ErrorRoute>(job).is_expected_error = std::move(predicate);
  job.add_mark(mark::wary_parent);
}

void apply(JobCore& job, JobOptions&& options) {
  set_limits(job, options.cancellable, options.timeout, options.deadline);
  set_name(job, std::move(options.key), std::move(options.describe));
  set_observer(job, std::move(options.observer));
  set_is_expected_error(job, std::move(options.is_expected_error));
}

void prepare_child(JobCore& maker, JobCore& child, ChildOptions* options) {
  const bool is_named = options != nullptr && names_job(options->key, options->describe);
  if (is_named || maker.has(mark::rules)) maker.scope->prepare_child(maker, child);
  if (options == nullptr) return;
  set_limits(child, true, options->timeout, options->deadline);
  set_name(child, std::move(options->key), std::move(options->describe));
  set_is_expected_error(child, std::move(options->is_expected_error));
}

std::string label_text(const JobCore& job, bool described) {
  const JobLabel* const label = job.label;
  std::string key;
  std::string description;
  if (label != nullptr && label->key.has_value()) {
    key = text_or_threw("key", [label] { return to_string(label->key); });
  }
  if (label != nullptr && label->describe && described && job.scope->may_describe()) {
    description = text_or_threw("describe", [label] { return label->describe(); });
  } else if (key.empty()) {
    description = default_description(kind_of(job));
  }
  return key.empty() || description.empty() ? key + description : key + ": " + description;
}

std::string JobCore::name(bool described) const {
  if (!label && kind_of(*this) == Kind::plain) return "Job()";
  return "Job(" + label_text(*this, described) + ")";
}

}  // namespace detail

const Key& AnyJob::key() const {
  static const Key none;
  return core().label ? core_->label->key : none;
}

std::string to_string(const AnyJob& job) {
  return job ? detail::job_of(job)->name() : "Job(<empty handle>)";
}

std::ostream& operator<<(std::ostream& out, const AnyJob& job) { return out << to_string(job); }

}  // namespace solo
