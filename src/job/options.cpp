// What a job is given when it is made, and how it prints.

#include <ostream>
#include <utility>

#include "job/extras.hpp"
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
    default:
      return "";
  }
}

}  // namespace

void JobCore::configure(Key&& key, Describe&& describe) {
  if (!names_job(key, describe)) return;
  if (!traits) traits = std::make_unique<Traits>();
  traits->key = std::move(key);
  traits->describe = std::move(describe);
}

void check_limits(bool is_cancellable, const Timeout& timeout) {
  if (!timeout) return;
  if (*timeout <= Duration::zero()) throw ArgumentError("a timeout must be positive");
  if (!is_cancellable) {
    throw ArgumentError("a timeout cancels its job, so it cannot go with cancellable = false");
  }
}

void JobCore::set_limits(bool is_cancellable, const Timeout& timeout) {
  check_limits(is_cancellable, timeout);
  cancellable = is_cancellable;
  if (timeout) need_extras().deadline.limit = *timeout;
}

void JobCore::set_observer(std::shared_ptr<JobObserver> observer) {
  if (observer) need_extras().observer = std::move(observer);
}

void JobCore::set_is_expected_error(Callback<bool(const Failed&)> predicate) {
  if (predicate) need_extras().is_expected_error = std::move(predicate);
}

void apply(JobCore& job, JobOptions&& options) {
  job.set_limits(options.cancellable, options.timeout);
  job.configure(std::move(options.key), std::move(options.describe));
  job.set_observer(std::move(options.observer));
}

void prepare_child(JobCore& maker, JobCore& child, ChildOptions* options) {
  const bool is_named = options != nullptr && names_job(options->key, options->describe);
  if (is_named || maker.is_ruled) maker.scope->prepare_child(maker, child, is_named);
  if (options == nullptr) return;
  child.set_limits(true, options->timeout);
  child.configure(std::move(options->key), std::move(options->describe));
}

std::string JobCore::label(bool described) const {
  std::string key;
  std::string description;
  if (traits && traits->key.has_value()) {
    key = text_or_threw("key", [this] { return to_string(traits->key); });
  }
  if (traits && traits->describe && described && scope->may_describe()) {
    description = text_or_threw("describe", [this] { return traits->describe(); });
  } else if (key.empty()) {
    description = default_description(kind);
  }
  return key.empty() || description.empty() ? key + description : key + ": " + description;
}

std::string JobCore::name(bool described) const {
  if (!traits && kind == Kind::plain) return "Job()";
  return "Job(" + label(described) + ")";
}

}  // namespace detail

const Key& AnyJob::key() const {
  static const Key none;
  return core().traits ? core_->traits->key : none;
}

std::string to_string(const AnyJob& job) {
  return job ? detail::job_of(job)->name() : "Job(<empty handle>)";
}

std::ostream& operator<<(std::ostream& out, const AnyJob& job) { return out << to_string(job); }

}  // namespace solo
