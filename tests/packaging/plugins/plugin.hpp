#pragma once

#include <solo/solo.hpp>
#include <stdexcept>
#include <string>
#include <vector>

// What the program and its plugins share. Nothing here is exported, so each has its own type_info.

enum class Op { save };

/// The letter that marks a function's scope in a mangled name is also in this one.
struct ZipFile {
  bool operator==(const ZipFile&) const = default;
  std::string path;
};

struct Unplugged : solo::CancelReason {
  std::string name() const override { return "unplugged"; }
};
struct UsbUnplugged final : Unplugged {};

struct DiskError : std::runtime_error {
  using runtime_error::runtime_error;
};
struct DiskFull : DiskError {
  using DiskError::DiskError;
};

struct Document {
  bool operator==(const Document&) const = default;
  int saves = 0;
};

class Editor : public solo::Controller<Document> {
 public:
  explicit Editor(solo::Init init) : Controller(init, Document()) {}

  solo::Job<Document> save() {
    return enqueue({.key = Op::save, .policy = solo::Policy::droppable}, [](Context<> ctx) {
      ctx.update([](Document& document) { ++document.saves; });
      return *ctx.state();
    });
  }
  solo::StatePart<Document> document() { return state_part(); }

  using Controller::enqueue;
};

/// Each method runs in the plugin, with that library's idea of the types above.
class Plugin {
 public:
  virtual std::vector<solo::Key> shared_keys() = 0;
  virtual std::vector<solo::Key> private_keys() = 0;
  virtual solo::Cancelled unplugged() = 0;
  /// Unlike most of solo's objects, it is freed by the code of whoever holds it last.
  virtual solo::detail::Vector<int> block(int value) = 0;
  virtual solo::Task<int> answer_slowly() = 0;
  /// Uses a loop of its own.
  virtual int saves_alone() = 0;

  virtual solo::Job<Document> save(Editor& editor) = 0;
  virtual solo::Job<> give_up(solo::Loop& loop) = 0;
  virtual solo::Job<> fail(solo::Loop& loop) = 0;
  virtual solo::Job<bool> catches_cancellation_of(solo::Loop& loop, solo::Job<> job) = 0;
  virtual bool catches_state_error() = 0;
  virtual solo::RemoteJob<Document> save_remotely(
      const solo::Remote<solo::Controller<Document>>& editor) = 0;
  virtual void wait_for(const solo::RemoteJob<Document>& job) = 0;
  virtual void edit(const solo::History& history, Editor& editor) = 0;
  virtual void save_in(const solo::Nursery& nursery) = 0;
  virtual bool has_value(const solo::JobLocal<Document>& local) = 0;
  virtual bool disowns(const solo::JobContext& context, Document& document) = 0;
  virtual bool is_document(const solo::LogMessage& message) = 0;
  virtual bool is_document(const solo::AnyState& state) = 0;

 protected:
  ~Plugin() = default;
};
