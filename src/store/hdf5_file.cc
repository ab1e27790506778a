// Opening and closing HDF5 files, and their groups and attributes.
#include "wordshard/store/hdf5_file.h"

#include <filesystem>
#include <fstream>
#include <optional>

#include "store/hdf5_calls.h"
#include "wordshard/base/version.h"
#include "wordshard/store/atomic_file.h"
#include "wordshard/store/own_files.h"

namespace wordshard {
namespace {

using hdf5::Calls;
using hdf5::Object;

// Each kind has its own, so that an older program refuses only what it cannot read.
std::int64_t FormatVersionOf(const std::string& kind) { return kind == "counts" ? 2 : 1; }

Object AccessProperties(const Calls& check) {
  Object access(check(H5Pcreate(H5P_FILE_ACCESS)));
  check(H5Pset_fapl_sec2(access));  // Whose handle is a file descriptor.
  // Some cluster file systems refuse locks. We need none, as no file changes once it has its name.
  check(H5Pset_file_locking(access, false, true));
  // The sieve would read 64 KiB around each of a few scattered rows, and could write them back over
  // what a DatasetWriter has put there.
  check(H5Pset_sieve_buf_size(access, 0));
  return access;
}

void WriteAttribute(const Calls& check, hid_t object, const std::string& name, hid_t type,
                    const void* value) {
  if (check(H5Aexists(object, name.c_str())) > 0) check(H5Adelete(object, name.c_str()));
  const Object scalar(check(H5Screate(H5S_SCALAR)));
  Object attribute(check(H5Acreate2(object, name.c_str(), type, scalar, H5P_DEFAULT, H5P_DEFAULT)));
  check(H5Awrite(attribute, type, value));
  attribute.Close(check);
}

std::optional<Setting> ReadAttribute(const Calls& check, hid_t attribute) {
  const Object space(check(H5Aget_space(attribute)));
  const Object type(check(H5Aget_type(attribute)));
  if (H5Sget_simple_extent_npoints(space) != 1) return std::nullopt;
  if (H5Tget_class(type) == H5T_INTEGER) {
    std::int64_t whole = 0;
    check(H5Aread(attribute, H5T_NATIVE_INT64, &whole));
    return whole;
  }
  if (H5Tget_class(type) == H5T_FLOAT) {
    double real = 0;
    check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &real));
    return real;
  }
  if (H5Tget_class(type) != H5T_STRING) return std::nullopt;
  return hdf5::ReadStrings(type, 1, [&](void* out) { check(H5Aread(attribute, type, out)); })[0];
}

template <class Info>
herr_t CollectName(hid_t /*object*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

Hdf5File::Hdf5File(std::string path, std::unique_ptr<AtomicFile> destination, std::int64_t file)
    : path_(std::move(path)), destination_(std::move(destination)), file_(file) {}

Hdf5File::Hdf5File(Hdf5File&& other) noexcept
    : path_(std::move(other.path_)),
      destination_(std::move(other.destination_)),
      file_(std::exchange(other.file_, H5I_INVALID_HID)) {}

Hdf5File::~Hdf5File() {
  const hdf5::Quiet quiet;
  if (file_ >= 0) H5Fclose(file_);
}

Hdf5File Hdf5File::Create(const std::string& path, const std::string& kind) {
  const Calls check("write", path);
  auto destination = std::make_unique<AtomicFile>(path);
  const Object access = AccessProperties(check);
  const hid_t id =
      check(H5Fcreate(destination->temporary_path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
  Hdf5File file(path, std::move(destination), id);
  file.WriteAttributes({{"kind", kind},
                        {"format_version", FormatVersionOf(kind)},
                        {"wordshard_version", Version()}});
  return file;
}

Hdf5File Hdf5File::Open(const std::string& path) {
  const Calls check("read", path);
  const Object access = AccessProperties(check);
  hid_t id = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  // A file that h5py has open in this process can be opened again only with h5py's locking.
  if (id < 0) id = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  Hdf5File file(path, nullptr, check(id));
  const Setting version = file.ReadAttributes()["format_version"];
  const std::int64_t newest = FormatVersionOf(file.kind());
  if (std::holds_alternative<std::int64_t>(version) && version > Setting(newest)) {
    throw check.Failure(fmt::format("it has format version {}, and this wordshard reads up to {}",
                                    ToString(version), newest));
  }
  return file;
}

bool Hdf5File::IsHdf5(const std::string& path) {
  // H5Fis_hdf5 would take a lock, and would use up the start of a pipe.
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return false;
  std::ifstream file(path, std::ios::binary);
  std::string start(kHdf5Signature.size(), '\0');
  // A user block before it is 512 bytes long, or twice that, and so on.
  for (std::streamoff offset = 0; file.seekg(offset).read(start.data(), std::ssize(start));
       offset = std::max<std::streamoff>(512, 2 * offset)) {
    if (start == kHdf5Signature) return true;
  }
  return false;
}

void Hdf5File::CopyRestOf(const Hdf5File& source) {
  for (const std::string& name : source.List("/")) {
    if (Has(name)) continue;
    Calls("copy", source.path_,
          name)(H5Ocopy(source.file_, name.c_str(), file_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  }
}

void Hdf5File::Commit() {
  Calls("write", path_)(H5Fclose(std::exchange(file_, H5I_INVALID_HID)));
  destination_->Commit();
}

std::string Hdf5File::kind() const {
  const Settings attributes = ReadAttributes();
  return attributes.contains("kind") ? ToString(attributes.at("kind")) : "";
}

bool Hdf5File::Has(const std::string& name) const {
  // A missing group on the way is an error to HDF5, and a plain "no" to us.
  const hdf5::Quiet quiet;
  return H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> Hdf5File::List(const std::string& group) const {
  std::vector<std::string> names;
  Calls("read", path_,
        group)(H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr,
                                  CollectName<H5L_info_t>, &names, H5P_DEFAULT));
  return names;
}

void Hdf5File::WriteAttributes(const Settings& attributes, const std::string& object) {
  const Calls check("write", path_);
  Object owner(check(Has(object) ? H5Oopen(file_, object.c_str(), H5P_DEFAULT)
                                 : H5Gcreate2(file_, object.c_str(), hdf5::MakingGroups(check),
                                              H5P_DEFAULT, H5P_DEFAULT)));
  for (const auto& [name, value] : attributes) {
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
      WriteAttribute(check, owner, name, H5T_NATIVE_INT64, whole);
    } else if (const auto* real = std::get_if<double>(&value)) {
      WriteAttribute(check, owner, name, H5T_NATIVE_DOUBLE, real);
    } else {
      const char* text = std::get<std::string>(value).c_str();
      WriteAttribute(check, owner, name, hdf5::Utf8StringType(check), &text);
    }
  }
  owner.Close(check);
}

Settings Hdf5File::ReadAttributes(const std::string& object) const {
  const Calls check("read", path_);
  const Object owner(check(H5Oopen(file_, object.c_str(), H5P_DEFAULT)));
  std::vector<std::string> names;
  check(H5Aiterate2(owner, H5_INDEX_NAME, H5_ITER_INC, nullptr, CollectName<H5A_info_t>, &names));
  Settings attributes;
  for (const std::string& name : names) {
    const Object attribute(check(H5Aopen(owner, name.c_str(), H5P_DEFAULT)));
    if (auto value = ReadAttribute(check, attribute)) attributes[name] = std::move(*value);
  }
  return attributes;
}

std::int64_t Hdf5File::WholeAttribute(const std::string& name, const std::string& object) const {
  const Settings attributes = ReadAttributes(object);
  const auto found = attributes.find(name);
  if (found == attributes.end() || !std::holds_alternative<std::int64_t>(found->second)) {
    throw Calls("read", path_).Failure(fmt::format("it lacks the whole number '{}'", name));
  }
  return std::get<std::int64_t>(found->second);
}

}  // namespace wordshard
