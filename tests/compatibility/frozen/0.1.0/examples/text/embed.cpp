// Prints a unit vector for each sentence, from a BERT-like encoder such as all-MiniLM-L6-v2. The session
// reads and writes the host's own buffers.
//
//   tokens.py encode tokenizer.json "One sentence." "Another." | embed MODEL

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "common.hpp"

namespace {

/// The mean of the rows, scaled to length 1.
void print_pooled(std::span<const float> rows, std::size_t width) {
  std::vector<double> sum(width);
  for (std::size_t i = 0; i < rows.size(); ++i) sum[i % width] += rows[i];
  const double length = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0));
  for (std::size_t i = 0; i < width; ++i) std::printf("%.6f%c", sum[i] / length, i + 1 < width ? ' ' : '\n');
}

tyke::Result<std::size_t> hidden_width(const tyke::Session& session) {
  const auto* const shape = session.outputs().empty() ? nullptr : session.outputs()[0]->shape();
  if (shape == nullptr || shape->size() != 3 || !shape->back().is_number()) {
    return tyke::Status(tyke::Code::bad_argument, "the first output must be [batch, tokens, a fixed width]");
  }
  return static_cast<std::size_t>(shape->back().extent());
}

tyke::Status embed(const char* path) {
  TYKE_ASSIGN(const std::vector<Tokens> sentences, read_token_lines());
  TYKE_ASSIGN(const tyke::Session session, open_session(path));
  TYKE_ASSIGN(const std::size_t width, hidden_width(session));

  const std::size_t longest = std::ranges::max(sentences, {}, &Tokens::size).size();
  Tokens ids(sentences.size() * longest);
  Tokens mask(ids.size());
  const Tokens zeros(ids.size());
  for (std::size_t row = 0; row < sentences.size(); ++row) {
    std::ranges::copy(sentences[row], &ids[row * longest]);
    std::fill_n(&mask[row * longest], sentences[row].size(), 1);
  }
  const tyke::Shape shape{std::ssize(sentences), static_cast<std::int64_t>(longest)};
  std::vector<tyke::Value> inputs;
  for (const tyke::NodeArg* input : session.inputs()) {
    const Tokens& values = input->name() == "input_ids"        ? ids
                           : input->name() == "attention_mask" ? mask
                                                               : zeros;
    TYKE_ASSIGN(inputs.emplace_back(), tyke::Tensor::borrow<std::int64_t>(shape, values));
  }

  std::vector<float> hidden(ids.size() * width);
  const tyke::Tensor buffers[]{
      tyke::Tensor({tyke::ElementType::float32, {std::ssize(hidden)}, hidden.data()})};
  TYKE_TRY(session.run(inputs, {.output_buffers = buffers}).status());
  for (std::size_t row = 0; row < sentences.size(); ++row) {
    print_pooled(std::span(hidden).subspan(row * longest * width, sentences[row].size() * width), width);
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  return exit_code(argc == 2 ? embed(argv[1])
                             : tyke::Status(tyke::Code::bad_argument, "usage: embed MODEL < TOKENS"));
}
