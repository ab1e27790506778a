// Checked calls into the HDF5 library, and ownership of the objects that they return.
#pragma once

#include <hdf5.h>

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wordshard/base/error.h"

namespace wordshard::hdf5 {

// While one lives, HDF5 prints no errors. Then this thread's own handler is back. Make one before
// any other call, even a macro such as H5F_ACC_TRUNC.
class Quiet {
 public:
  Quiet();
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet();

 private:
  H5E_auto2_t handler_ = nullptr;
  void* argument_ = nullptr;
};

// Knows what is being done, so that a failure can say so.
class Calls {
 public:
  Calls(const char* verb, const std::string& path, const std::string& name = "");

  template <class Result>
  Result operator()(Result result) const {
    if (result < 0) throw Failure();
    return result;
  }
  [[nodiscard]] Error Failure(const std::string& cause) const;

 private:
  [[nodiscard]] Error Failure() const;
  Quiet quiet_;
  std::string what_;
};

class Object {
 public:
  explicit Object(hid_t id) : id_(id) {}
  Object(Object&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Object() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }
  // On a full disk, closing a dataset may be the only call that fails.
  void Close(const Calls& check) { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

[[nodiscard]] Object Utf8StringType(const Calls& check);
// Of fixed or variable length. `read` fills a buffer with `count` values of `type`.
[[nodiscard]] std::vector<std::string> ReadStrings(hid_t type, std::size_t count,
                                                   const std::function<void(void*)>& read);
// A link property that makes the groups on the way to a new object.
[[nodiscard]] Object MakingGroups(const Calls& check);

}  // namespace wordshard::hdf5
