#pragma once

namespace solo::detail {

/// What a job keeps alive for the layer above: a state that it has read, or several.
class Keepable {
 public:
  virtual void let_go() const noexcept = 0;
  virtual bool is_several() const noexcept { return false; }

 protected:
  ~Keepable() = default;
};

}  // namespace solo::detail
