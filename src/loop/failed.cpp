#include "solo/loop/failed.hpp"

#include <ostream>

#include "platform/abi.hpp"
#include "solo/loop/errors.hpp"

namespace solo {

Failed::Failed(std::exception_ptr error, detail::Vector<JobSite> path) {
  if (!error) throw ArgumentError("a Failed needs an exception, and this exception_ptr is null");
  auto record = detail::make_ref<detail::FailureRecord>();
  record->error = std::move(error);
  record->path = std::move(path);
  record_ = std::move(record);
}

std::string Failed::message() const {
  try {
    rethrow();
  } catch (const std::exception& caught) {
    return caught.what();
  } catch (const std::string& text) {
    return text;
  } catch (const char* text) {
    return text != nullptr ? text : "nullptr";
  } catch (...) {
    return "an exception of type " + detail::current_exception_name();
  }
}

std::string to_string(const Failed& failure) { return "Failed(" + failure.message() + ")"; }

std::ostream& operator<<(std::ostream& out, const Failed& failure) {
  return out << to_string(failure);
}

std::string full_report(const Failed& failure) {
  std::string report = failure.message();
  const char* relation = "\n  in ";
  for (const JobSite& site : failure.path()) {
    report += std::exchange(relation, "\n  child of ") + site.job + ", made at " +
              site.where.file_name() + ":" + std::to_string(site.where.line());
  }
  return report;
}

void detail::throw_state_error(const char* message) { throw StateError(message); }

}  // namespace solo
