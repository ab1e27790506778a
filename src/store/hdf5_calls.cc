#include "store/hdf5_calls.h"

#include <string_view>

namespace wordshard::hdf5 {

Calls::Calls(const char* verb, const std::string& path, const std::string& name)
    : what_(name.empty() ? fmt::format("{} '{}'", verb, path)
                         : fmt::format("{} /{} in '{}'", verb, name, path)) {}

Error Calls::Failure(const std::string& cause) const {
  return Error("cannot {}: {}.", what_, cause);
}

Error Calls::Failure() const {
  std::string cause = "the HDF5 library failed";
  const auto take_innermost = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &cause);
  // The system's own words lie amid addresses and offsets.
  constexpr std::string_view kSystemMessage = "error message = '";
  if (const std::size_t found = cause.find(kSystemMessage); found != std::string::npos) {
    const std::size_t start = found + kSystemMessage.size();
    cause = cause.substr(start, cause.find('\'', start) - start);
  }
  if (cause.starts_with("truncated file")) cause = "the file is cut short. Copy or make it again";
  if (cause == "file signature not found") cause = "it is not an HDF5 file";
  return Failure(cause);
}

Quiet::Quiet() {
  // After a failed close, HDF5's exit handler crashes.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eget_auto2(H5E_DEFAULT, &handler_, &argument_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Quiet::~Quiet() { H5Eset_auto2(H5E_DEFAULT, handler_, argument_); }

Object Utf8StringType(const Calls& check) {
  Object type(check(H5Tcopy(H5T_C_S1)));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

std::vector<std::string> ReadStrings(hid_t type, std::size_t count,
                                     const std::function<void(void*)>& read) {
  std::vector<std::string> strings;
  if (count == 0) return strings;
  strings.reserve(count);
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> texts(count);
    read(static_cast<void*>(texts.data()));
    for (char* text : texts) {
      strings.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
    return strings;
  }
  const std::size_t width = H5Tget_size(type);
  const bool padded_with_spaces = H5Tget_strpad(type) == H5T_STR_SPACEPAD;
  std::string all(count * width, '\0');
  read(all.data());
  for (std::size_t i = 0; i < count; ++i) {
    const std::string_view text(&all[i * width], width);
    strings.emplace_back(
        text.substr(0, padded_with_spaces ? text.find_last_not_of(' ') + 1 : text.find('\0')));
  }
  return strings;
}

Object MakingGroups(const Calls& check) {
  Object properties(check(H5Pcreate(H5P_LINK_CREATE)));
  check(H5Pset_create_intermediate_group(properties, 1));
  return properties;
}

}  // namespace wordshard::hdf5
