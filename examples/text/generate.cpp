// Continues a prompt with the likeliest token, COUNT times. The model is a decoder as the hubs publish them:
// it takes `input_ids` and `past_key_values.*`, and gives `logits` and `present.*`. Each step's cache becomes
// the next one's input, and grows in place.
//
//   tokens.py encode tokenizer.json "Once upon a time" | generate MODEL COUNT | tokens.py decode
//   tokenizer.json

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>

#include "common.hpp"

namespace {

constexpr std::string_view past_prefix = "past_key_values";

class Decoder {
 public:
  explicit Decoder(const tyke::Session& session)
      : session_(session), inputs_(session.inputs().size()), outputs_(session.outputs().size()) {}

  /// Takes in more tokens, and gives the one that is likeliest to follow.
  tyke::Result<std::int64_t> step(const Tokens& tokens) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      TYKE_ASSIGN(inputs_[i], value_for(*session_.inputs()[i], tokens));
    }
    TYKE_TRY(session_.run_into(inputs_, outputs_));
    seen_ += tokens.size();
    TYKE_ASSIGN(const tyke::Value scores, output("logits"));
    const tyke::Tensor& logits = scores.tensor();
    const std::span<const float> all = logits.elements<float>();
    if (all.empty() || logits.shape().rank() != 3) return refusal("the logits must be floats of rank 3");
    const std::span<const float> last = all.last(logits.shape().extent(2));
    return std::ranges::max_element(last) - last.begin();
  }

 private:
  static tyke::Status refusal(const std::string& reason) { return {tyke::Code::bad_argument, reason}; }

  static tyke::Result<tyke::Value> row_of(const Tokens& values) {
    TYKE_ASSIGN(const tyke::Tensor row, tyke::Tensor::from<std::int64_t>({1, std::ssize(values)}, values));
    return tyke::Value(row);
  }

  tyke::Result<tyke::Value> value_for(const tyke::NodeArg& input, const Tokens& tokens) const {
    const std::string& name = input.name();
    if (name == "input_ids") return row_of(tokens);
    if (name == "attention_mask") return row_of(Tokens(seen_ + tokens.size(), 1));
    if (name == "position_ids") {
      Tokens positions(tokens.size());
      std::iota(positions.begin(), positions.end(), static_cast<std::int64_t>(seen_));
      return row_of(positions);
    }
    if (!name.starts_with(past_prefix)) return refusal("this example cannot supply the input " + name);
    return seen_ != 0 ? output("present" + name.substr(past_prefix.size())) : empty_cache(input);
  }

  static tyke::Result<tyke::Value> empty_cache(const tyke::NodeArg& input) {
    const auto* const shape = input.shape();
    if (shape == nullptr || shape->size() != 4 || !(*shape)[1].is_number() || !(*shape)[3].is_number()) {
      return refusal("a cache must be [batch, a fixed number of heads, tokens, a fixed size]");
    }
    const tyke::Shape extents{1, (*shape)[1].extent(), 0, (*shape)[3].extent()};
    TYKE_ASSIGN(const tyke::Tensor empty, tyke::Tensor::allocate(input.value_type().element, extents));
    return tyke::Value(empty);
  }

  tyke::Result<tyke::Value> output(const std::string& name) const {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (session_.outputs()[i]->name() == name) return outputs_[i];
    }
    return refusal("the model has no output " + name);
  }

  const tyke::Session& session_;
  std::vector<tyke::Value> inputs_;
  std::vector<tyke::Value> outputs_;
  std::size_t seen_ = 0;
};

tyke::Status generate(const char* path, long count) {
  TYKE_ASSIGN(const std::vector<Tokens> prompts, read_token_lines());
  TYKE_ASSIGN(const tyke::Session session, open_session(path, {.grow_caches = true}));
  for (Tokens tokens : prompts) {
    Decoder decoder(session);
    for (long made = 1; made <= count; ++made) {
      TYKE_ASSIGN(const std::int64_t token, decoder.step(tokens));
      std::cout << token << (made < count ? ' ' : '\n') << std::flush;
      tokens = {token};
    }
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  const long count = argc == 3 ? std::strtol(argv[2], nullptr, 10) : 0;
  return exit_code(count > 0
                       ? generate(argv[1], count)
                       : tyke::Status(tyke::Code::bad_argument, "usage: generate MODEL COUNT < TOKENS"));
}
