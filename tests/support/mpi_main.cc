// Runs GoogleTest on every rank. Tests here use EXPECT, since a rank that left through ASSERT would
// hang the others in their next collective call.
#include <gtest/gtest.h>

#include "wordshard/comm/communicator.h"
#include "wordshard/comm/session.h"

int main(int argc, char** argv) {
  const wordshard::MpiSession session;
  const auto world = wordshard::Communicator::World();
  if (!world.is_coordinator()) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  return world.Allreduce(RUN_ALL_TESTS(), wordshard::Reduction::kMax);
}
