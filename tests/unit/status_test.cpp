#include "tyke/core/status.hpp"

#include <doctest/doctest.h>

#include <string>

namespace {

using namespace tyke;

TEST_CASE("a Result that is made from an ok Status is a failure") {
  const Result<std::string> empty = Status();
  CHECK_FALSE(empty.ok());
  CHECK(empty.status().code() == Code::bad_argument);

  const auto use = [&]() -> Status {
    TYKE_ASSIGN([[maybe_unused]] const std::string text, empty);
    return {};
  };
  CHECK(use().message() == "a Result was made from an ok Status");
}

TEST_CASE("a Result keeps the failure that it is made from") {
  const std::string message(2 * Status::message_capacity, 'x');
  const Result<int> result = Status::with_long_message(Code::unsupported, message);
  CHECK(result.status().code() == Code::unsupported);
  CHECK(result.status().message() == message);
}

}  // namespace
