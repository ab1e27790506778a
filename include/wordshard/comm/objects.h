// Sends objects that Boost.Serialization can archive.
#pragma once

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <sstream>
#include <string>

#include "wordshard/comm/communicator.h"

namespace wordshard {

template <class Object>
[[nodiscard]] std::string Serialize(const Object& object) {
  std::ostringstream stream;
  boost::archive::binary_oarchive(stream) << object;
  return std::move(stream).str();
}

template <class Object>
[[nodiscard]] Object Deserialize(std::string bytes) {
  std::istringstream stream(std::move(bytes));
  Object object;
  boost::archive::binary_iarchive(stream) >> object;
  return object;
}

// Collective.
template <class Object>
void BroadcastObject(const Communicator& ranks, Object& object, int root) {
  std::string bytes = ranks.rank() == root ? Serialize(object) : "";
  ranks.Broadcast(bytes, root);
  if (ranks.rank() != root) object = Deserialize<Object>(std::move(bytes));
}

}  // namespace wordshard
