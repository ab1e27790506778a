#include "wordshard/training/trained_model.h"

#include <cstdlib>
#include <filesystem>
#include <utility>

#include "wordshard/base/error.h"

namespace wordshard {

TrainedModel::TrainedModel(std::string output, const std::string& scratch)
    : path_(std::move(output)) {
  if (!path_.empty()) return;
  std::string folder = std::filesystem::absolute(scratch) / "wordshard-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw SystemError("keep the model in", scratch);
  temporary_folder_ = folder;
  path_ = folder + "/model.h5";
}

TrainedModel::TrainedModel(TrainedModel&& other) noexcept
    : evaluation(std::move(other.evaluation)),
      path_(std::move(other.path_)),
      temporary_folder_(std::exchange(other.temporary_folder_, {})) {}

TrainedModel::~TrainedModel() {
  std::error_code nobody_to_tell;
  if (!temporary_folder_.empty()) std::filesystem::remove_all(temporary_folder_, nobody_to_tell);
}

Model TrainedModel::Load(ModelParts parts) const {
  return Model::Read(Hdf5File::Open(path_), parts);
}

}  // namespace wordshard
